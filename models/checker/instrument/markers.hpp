// Each plain access gets a marker while the IR is still as Clang wrote it, and the markers that survive become
// calls.
//
// A marker is an llvm.assume that says nothing: that its address is aligned to one byte. LLVM neither moves nor deletes
// it, whatever becomes of the load or store. But it does not keep a local variable in memory: if that is promoted to IR
// values, the marker loses its address. So the markers that are left are exactly the source's accesses to memory.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace fencepost::checker {

// Metadata on a marker that is not of a read.
inline constexpr llvm::StringRef kWriteKind = "fencepost.write";
inline constexpr llvm::StringRef kVptrKind = "fencepost.vptr";

inline bool is_marker(const llvm::Value* value) { return llvm::isa<llvm::AssumeInst>(value); }

/// A marker's operands, or null if it has lost its address.
llvm::Use* operands_of(llvm::Instruction& marker);
inline constexpr int kAddress = 0;
inline constexpr int kDetail = 2;  ///< The size, or for kVptrKind the table.

/// For the parts that SROA has split off a variable and left in memory, which have no markers.
void mark_stores_to_parts(llvm::Function& function);

/// Whether the access is volatile and of a size that --volatile-is-atomic can make atomic. It then has no marker.
bool could_be_atomic(llvm::Instruction& access);

}  // namespace fencepost::checker
