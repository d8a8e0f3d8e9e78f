// An index can take an access past the gap that follows a block, and into another object. So an access whose address is
// computed in its own function is checked against the object that the computation started from.
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

constexpr llvm::StringRef kMemberArray = "fencepost-member-array";

void fail_if(llvm::Value* is_outside, llvm::Instruction& before) {
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(is_outside); known != nullptr && known->isNullValue()) return;
  Builder builder(llvm::SplitBlockAndInsertIfThen(is_outside, &before, false));
  call_hook(builder, "out_of_bounds", Suspends::kNo, builder.getVoidTy(), {});
}

// A copy may span several elements, or start at the end if it is empty. So only a fixed size is checked.
void check_subscripts(const BoundedAccess& access) {
  if (!llvm::isa<llvm::ConstantInt>(access.size) || llvm::cast<llvm::ConstantInt>(access.size)->isZero()) return;
  llvm::Value* address = access.address;
  while (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
    const auto* first = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(step->getNumOperands() > 1 ? 1 : 0));
    if (first == nullptr || !first->isZero()) return;  // Arithmetic may come back from the end.
    if (step->hasMetadata(kMemberArray)) {
      Builder builder(access.before);
      llvm::Value* const index = builder.CreateSExtOrTrunc(step->getOperand(2), builder.getInt64Ty());
      fail_if(builder.CreateICmpUGE(index, builder.getInt64(step->getSourceElementType()->getArrayNumElements())),
              *access.before);
    }
    address = step->getPointerOperand();
  }
}

// Whether the source shows that the object at this address is no longer than its type. The last array of a structure
// that is reached through a pointer may stand for a longer one.
bool has_its_size(const llvm::Value* address, const llvm::Type* type) {
  if (llvm::isa<llvm::AllocaInst>(address)) return llvm::cast<llvm::AllocaInst>(address)->getAllocatedType() == type;
  // The address of a global's first member is that of the global.
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(address);
  if (global != nullptr)
    return global->getValueType() == type || llvm::is_contained(global->getValueType()->subtypes().take_front(), type);
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(address);
  if (step == nullptr || step->getNumIndices() != 2 || step->getResultElementType() != type) return false;
  const auto* record = llvm::dyn_cast<llvm::StructType>(step->getSourceElementType());
  if (record == nullptr) return true;  // It is an element of an array.
  const auto later =
      record->elements().drop_front(llvm::cast<llvm::ConstantInt>(step->getOperand(2))->getZExtValue() + 1);
  // Clang may make a structure's padding a last array of bytes.
  const bool is_last =
      later.empty() || (later.size() == 1 && later[0]->isArrayTy() && later[0]->getArrayElementType()->isIntegerTy(8));
  return !is_last || has_its_size(step->getPointerOperand(), record);
}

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

llvm::Value* offset_within(Builder& builder, llvm::Value* address, llvm::Value* variable) {
  auto* const step = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  if (step != nullptr && step->getPointerOperand() == variable)
    return llvm::emitGEPOffset(&builder, layout_of(builder), step, true);
  return builder.CreatePtrDiff(builder.getInt8Ty(), address, variable);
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

void note_member_arrays(llvm::Function& function) {
  const std::optional<LibraryName> name = library_name(function);
  const bool is_of_standard_array = name && name->scope.starts_with("array");
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* const step = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction);
    if (step == nullptr || step->getNumIndices() != 2 || !step->getSourceElementType()->isArrayTy()) continue;
    // An array of one element or none may only name a place.
    if (step->getSourceElementType()->getArrayNumElements() > 1 &&
        (is_of_standard_array || has_its_size(step->getPointerOperand(), step->getSourceElementType())))
      step->setMetadata(kMemberArray, llvm::MDNode::get(function.getContext(), {}));
  }
}

void check_bounds(const BoundedAccess& access) {
  check_subscripts(access);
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
  llvm::Value* const offset =
      fixed ? builder.getInt64(static_cast<std::uint64_t>(*fixed)) : offset_within(builder, access.address, variable);

  llvm::Value* const is_outside =
      builder.CreateAnd(builder.CreateIsNotNull(access.size),
                        builder.CreateOr(builder.CreateICmpUGT(offset, end),
                                         builder.CreateICmpUGT(access.size, builder.CreateSub(end, offset))));
  fail_if(is_outside, *access.before);
  // An index that depends on the time is then checked before the search has tried each of its values.
  auto* const step = llvm::dyn_cast<llvm::GetElementPtrInst>(access.address);
  const auto comes_later = [&](const llvm::User* user) {
    const auto* use = llvm::cast<llvm::Instruction>(user);
    return use == access.before || (use->getParent() == access.before->getParent() && access.before->comesBefore(use));
  };
  if (step != nullptr && llvm::all_of(step->users(), comes_later))
    step->moveBefore(*access.before->getParent(), access.before->getIterator());
}

}  // namespace fencepost::checker
