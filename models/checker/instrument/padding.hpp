// Which bits of an object hold its value. C++20 has atomics ignore the others, and libstdc++ asks GCC to clear them.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace fencepost::checker {

/// A bit is set for each bit of the type that is not padding. A class that is only declared counts as having none.
llvm::APInt value_bits(const llvm::DIType& type, const llvm::Module& module);

/// Those bits of a function's small variables.
class ValueBits {
 public:
  explicit ValueBits(llvm::Function& function);

  /// The bits of the stored value that are not padding, if a store of an integer or a long double has any that are.
  [[nodiscard]] std::optional<llvm::APInt> written_by(const llvm::StoreInst& store) const;
  /// Whether that store is to a variable with no constructor or destructor of its own.
  [[nodiscard]] bool is_plain(const llvm::StoreInst& store) const;

 private:
  llvm::DenseSet<const llvm::Value*> plain_;
  llvm::DenseMap<const llvm::Value*, llvm::APInt> variables_;
};

}  // namespace fencepost::checker
