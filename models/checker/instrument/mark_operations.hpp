// What an LLVM instruction does to the marks of its operands: see abi/marks.hpp.
#pragma once

#include <llvm/IR/Instructions.h>

#include "models/checker/instrument/hook_calls.hpp"

namespace fencepost::checker {

/// One of the scalars that a value is made of. A vector counts as one.
struct Scalar {
  llvm::Type* type;
  llvm::SmallVector<unsigned, 2> indices;  ///< As extractvalue takes them.
  std::uint64_t offset;                    ///< In memory.

  [[nodiscard]] bool can_be_marked() const { return !type->isPtrOrPtrVectorTy(); }
  llvm::Value* address(Builder& builder, llvm::Value* of_whole) const {
    return offset == 0 ? of_whole : builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), of_whole, offset);
  }
  llvm::Value* size(Builder& builder) const { return builder.getInt64(layout_of(builder).getTypeStoreSize(type)); }
};
llvm::SmallVector<Scalar, 1> scalars_of(llvm::Type* type, const llvm::DataLayout& layout);

/// Whether it is an element of a constant array, and is only loaded.
bool is_table_entry(const llvm::Value& address);

/// Whether the instruction only computes its result from its operands, and does more than copy their bits.
bool is_operation(const llvm::Instruction& instruction);
/// Those of its operands that are values.
llvm::SmallVector<llvm::Value*, 2> operands_of_operation(llvm::Instruction& operation);

/// Asks the runtime for the mark of one scalar of its result, given those of its operands.
llvm::Value* call_operate(Builder& builder, llvm::Instruction& operation, unsigned scalar,
                          llvm::ArrayRef<llvm::Value*> marks);

/// The low 64 bits.
llvm::Value* low_bits(Builder& builder, llvm::Value* value);

}  // namespace fencepost::checker
