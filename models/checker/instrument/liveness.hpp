// Which IR values a function still needs after each of its calls.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace fencepost::checker {

using LiveValues = llvm::DenseMap<const llvm::CallBase*, std::vector<llvm::Value*>>;

/// For each of the calls, the arguments and instructions of the function that some path from it uses before they are
/// computed anew. Addresses at a fixed place in the frame are left out, as the stack pointer implies them.
LiveValues values_live_across(llvm::Function& function, llvm::ArrayRef<llvm::CallBase*> calls);

/// Whether the value is a constant, or an address at a fixed place in the frame.
bool is_fixed(const llvm::Value& value);

}  // namespace fencepost::checker
