// Computes the mark of each IR value whose mark is asked for: see abi/marks.hpp.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "models/checker/instrument/mark_operations.hpp"

namespace fencepost::checker {

/// Whether the call is to a function or a hook that has marks passed to it, or returns one.
bool exchanges_marks(const llvm::CallBase& call);

class ValueMarks {
 public:
  /// Nothing may have been added to the function yet.
  explicit ValueMarks(llvm::Function& function);

  [[nodiscard]] bool may_be_marked(const llvm::Value* value) const { return markable_.contains(value); }

  /// It is there wherever the value is.
  llvm::Value* of(llvm::Value* value, unsigned scalar = 0);

  /// Makes code that runs before `user` only if the value has a mark. Returns the block that does, if there is one.
  llvm::BasicBlock* if_marked(llvm::Value* value, unsigned scalar, llvm::Instruction& user,
                              llvm::function_ref<void(Builder&, llvm::Value* mark)> body);

  /// Completes the marks of phis. Returns the argument slots that the function takes.
  std::uint32_t finish();

 private:
  void find_markable();
  llvm::Value* compute(llvm::Value* value, unsigned scalar);
  llvm::Value* of_argument(llvm::Argument& argument, unsigned scalar);
  llvm::Value* of_member(llvm::Instruction& access, unsigned scalar);
  llvm::Value* of_operation(llvm::Instruction& operation, unsigned scalar);
  llvm::Value* take_slot(Builder& builder, std::size_t offset);
  llvm::Value* any_in_operands(Builder& builder, llvm::Instruction& operation);
  llvm::Value* any_in(Builder& builder, llvm::Value* value, unsigned scalar);
  llvm::Value* build_operation(Builder& builder, llvm::Instruction& operation, unsigned scalar);
  llvm::Value* build(Builder& builder, llvm::Value* value, unsigned scalar);

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  llvm::ConstantInt* none_;
  llvm::DenseSet<const llvm::Value*> markable_;
  // Operations that have one user, close by. Their marks are computed only where that user's test has found one.
  llvm::DenseSet<const llvm::Value*> folded_;
  llvm::DenseMap<std::pair<llvm::Value*, unsigned>, llvm::Value*> marks_;
  std::vector<std::pair<llvm::PHINode*, unsigned>> open_phis_;
  std::uint32_t taken_ = 0;
};

}  // namespace fencepost::checker
