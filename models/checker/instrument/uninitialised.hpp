// Clang fills each new variable with constants, which LLVM could not tell from the program's own. So until locals have
// been promoted, the fill is read from a global that does not exist. Whatever comes from there is uninitialised.
#pragma once

#include "models/checker/instrument/hook_calls.hpp"

namespace fencepost::checker {

/// Each is a new place in it, so that LLVM takes no two values for the same.
llvm::Value* uninitialised_source(Builder& builder);
/// Whether the address lies in that global.
bool is_uninitialised_source(const llvm::Value* address);

/// What a load from there gives.
llvm::Constant* fill_of(const llvm::LoadInst& load);

}  // namespace fencepost::checker
