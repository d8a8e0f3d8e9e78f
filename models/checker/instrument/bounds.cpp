// An index can take an access past the gap that follows a block, and into another object. So an access whose address is
// computed in its own function is checked against the object that the computation started from.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

struct Derivation {
  llvm::Value* base;
  bool has_index = false;  // Some step is arithmetic on a pointer or a subscript, rather than the choice of a member.
};

Derivation derivation_of(llvm::Value* address) {
  Derivation derivation{address};
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(derivation.base)) {
    const auto* first = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(step->getNumOperands() > 1 ? 1 : 0));
    derivation.has_index |= !step->hasAllConstantIndices() || first == nullptr || !first->isZero();
    derivation.base = step->getPointerOperand();
  }
  return derivation;
}

// The one variable that an address can have been computed from, even by a loop, if there is one.
llvm::Value* variable_of(llvm::Value* base) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(base, objects, nullptr, 0);
  if (objects.size() != 1) return nullptr;
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(objects[0]);
  const bool is_thread_local = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address;
  return is_thread_local ? call->getArgOperand(0) : const_cast<llvm::Value*>(objects[0]);
}

}  // namespace

llvm::Value* size_in_bytes(llvm::Value& variable, const llvm::DataLayout& layout) {
  const auto size_of = [&](llvm::Type* type) {
    return Builder(variable.getContext()).getInt64(layout.getTypeAllocSize(type).getKnownMinValue());
  };
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&variable)) {
    if (local->getAllocatedType()->isScalableTy()) return nullptr;
    Builder builder(local);
    return builder.CreateMul(builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt64Ty()),
                             size_of(local->getAllocatedType()));
  }
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&variable))
    return parameter->hasByValAttr() ? size_of(parameter->getParamByValType()) : nullptr;
  // The linker may put another definition in its place, or lay several out as one array in a section of their own.
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&variable);
  if (global == nullptr || !global->hasDefinitiveInitializer() || global->hasSection()) return nullptr;
  return size_of(global->getValueType());
}

void check_bounds(const BoundedAccess& access) {
  Builder builder(access.before);
  const llvm::DataLayout& layout = layout_of(builder);
  const auto [base, has_index] = derivation_of(access.address);
  llvm::Value* variable = variable_of(base);
  llvm::Value* const end = variable != nullptr ? size_in_bytes(*variable, layout) : nullptr;
  if (end == nullptr) {
    const std::optional<std::int64_t> fixed = access.address->getPointerOffsetFrom(base, layout);
    const bool is_near = fixed && *fixed >= -std::int64_t{kGapAfterBlock} && *fixed < std::int64_t{kGapAfterBlock};
    if (has_index && !is_near && !llvm::isa<llvm::Constant>(base))
      call_hook(builder, "check_index", Suspends::kNo, builder.getVoidTy(), {base, access.address, access.size});
    return;
  }
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(variable); global != nullptr && global->isThreadLocal())
    variable = llvm::isa<llvm::IntrinsicInst>(base) ? base : builder.CreateThreadLocalAddress(variable);
  const std::optional<std::int64_t> fixed = access.address->getPointerOffsetFrom(variable, layout);
  llvm::Value* const offset = fixed ? builder.getInt64(static_cast<std::uint64_t>(*fixed))
                                    : builder.CreatePtrDiff(builder.getInt8Ty(), access.address, variable);
  llvm::Value* const is_outside =
      builder.CreateAnd(builder.CreateIsNotNull(access.size),
                        builder.CreateOr(builder.CreateICmpUGT(offset, end),
                                         builder.CreateICmpUGT(access.size, builder.CreateSub(end, offset))));
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(is_outside); known != nullptr && known->isNullValue()) return;
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_outside, access.before, false));
  call_hook(builder, "out_of_bounds", Suspends::kNo, builder.getVoidTy(), {});
}

}  // namespace fencepost::checker
