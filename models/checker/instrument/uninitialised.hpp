// Clang fills each new variable with constants, which LLVM could not tell from the program's own. So until locals have
// been promoted, the fill is read from a global that does not exist. Whatever comes from there is uninitialised.
#pragma once

#include <llvm/IR/Instructions.h>

namespace fencepost::checker {

/// Whether the address lies in that global.
bool is_uninitialised_source(const llvm::Value* address);

/// What a load from there gives.
llvm::Constant* fill_of(const llvm::LoadInst& load);

}  // namespace fencepost::checker
