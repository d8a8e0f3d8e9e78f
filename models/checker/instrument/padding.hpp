// Which bits of an object hold its value. C++20 has atomics ignore the others, and libstdc++ asks GCC to clear them.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace fencepost::checker {

/// A bit is set for each bit of the type that is not padding. A class that is only declared counts as having none.
llvm::APInt value_bits(const llvm::DIType& type, const llvm::Module& module);

}  // namespace fencepost::checker
