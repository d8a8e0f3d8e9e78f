// Clang promises LLVM that the program has no undefined behaviour, and passes on the source's own promises, such as
// [[gnu::pure]]. Those are among the things that are being checked, so nothing may be built on them.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

constexpr std::array kPromises = {llvm::Attribute::Memory,       llvm::Attribute::WillReturn,
                                  llvm::Attribute::MustProgress, llvm::Attribute::Speculatable,
                                  llvm::Attribute::AllocKind,    llvm::Attribute::Builtin};

// Of parameters and results.
llvm::AttributeMask value_promises() {
  llvm::AttributeMask mask;
  for (const auto promise : {llvm::Attribute::NonNull, llvm::Attribute::NoUndef, llvm::Attribute::NoAlias,
                             llvm::Attribute::Dereferenceable, llvm::Attribute::DereferenceableOrNull}) {
    mask.addAttribute(promise);
  }
  return mask;
}

void remove_promises(auto& function_or_call) {
  static const llvm::AttributeMask kOfValues = value_promises();
  for (const auto promise : kPromises) function_or_call.removeFnAttr(promise);
  function_or_call.removeRetAttrs(kOfValues);
  for (unsigned index = 0; index < function_or_call.arg_size(); ++index)
    function_or_call.removeParamAttrs(index, kOfValues);
}

// Clang computes the operands of __builtin_assume, __builtin_constant_p and __builtin_object_size. The source does not.
bool is_unevaluated(const llvm::Instruction& instruction, unsigned depth = 0) {
  constexpr unsigned kDeepest = 8;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return llvm::is_contained({llvm::Intrinsic::assume, llvm::Intrinsic::is_constant, llvm::Intrinsic::objectsize},
                              call->getIntrinsicID());
  }
  return depth < kDeepest && !instruction.mayHaveSideEffects() && !llvm::isa<llvm::CallBase>(instruction) &&
         instruction.hasOneUse() && is_unevaluated(*instruction.user_back(), depth + 1);
}

void check_divisor(llvm::Instruction& division) {
  llvm::Value* const divisor = division.getOperand(1);
  if (llvm::isa<llvm::Constant>(divisor) || !divisor->getType()->isIntegerTy()) return;
  Builder builder(&division);
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNull(divisor), &division, false));
  call_hook(builder, "division_by_zero", Suspends::kNo, builder.getVoidTy(), {});
}

void trap_before(llvm::UnreachableInst& end) {
  const auto* last = llvm::dyn_cast_or_null<llvm::CallInst>(end.getPrevNode());
  if (last == nullptr || !last->doesNotReturn())
    Builder(&end).CreateIntrinsic(llvm::Type::getVoidTy(end.getContext()), llvm::Intrinsic::trap, {});
}

}  // namespace

void withdraw_promises(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  remove_promises(function);
  if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::Naked)) return;
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  function.addFnAttr("no-builtins");
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (llvm::isa<llvm::LoadInst>(instruction) && is_unevaluated(*instruction))
      instruction->setMetadata(kUnannounced, llvm::MDNode::get(function.getContext(), {}));
    if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) instruction->dropPoisonGeneratingFlags();
    instruction->dropPoisonGeneratingMetadata();
    if (instruction->isIntDivRem()) check_divisor(*instruction);
    if (llvm::isa<llvm::AssumeInst>(instruction)) {
      instruction->eraseFromParent();
    } else if (auto* end = llvm::dyn_cast<llvm::UnreachableInst>(instruction)) {
      trap_before(*end);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
               call && !llvm::isa<llvm::IntrinsicInst>(call)) {
      remove_promises(*call);
    }
  }
}

void define_the_undefined(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* end = llvm::dyn_cast<llvm::UnreachableInst>(instruction)) trap_before(*end);
    for (llvm::Use& operand : instruction->operands()) {
      if (llvm::isa<llvm::UndefValue>(operand)) operand = llvm::Constant::getNullValue(operand->getType());
    }
  }
}

}  // namespace fencepost::checker
