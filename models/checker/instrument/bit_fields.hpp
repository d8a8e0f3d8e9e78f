// Adjacent bit-fields are one memory location, but Clang may load and store a part of their run, and its IR does not
// say where the run ends. So the front end notes that in the debug information of each such class, and has Clang name
// the class at each access to a member. The means are those that Clang has for BPF programs.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace clang {
class RecordDecl;
}

namespace fencepost::checker {

/// Starts each annotation. The first byte of a run and the byte after it follow, with a space before each.
inline constexpr llvm::StringRef kBitFieldRun = "fencepost-bit-fields";

/// In the front end, once a class is complete. In bit_field_runs.cpp.
void annotate_bit_field_runs(clang::RecordDecl& record);

struct ByteRun {
  llvm::Value* address;
  std::uint64_t size;
};

/// Turns those accesses to members back into address arithmetic. Returns the run of each address that is in one.
llvm::DenseMap<const llvm::Value*, ByteRun> resolve_member_addresses(llvm::Function& function);

}  // namespace fencepost::checker
