// Clang promises LLVM that the program has no undefined behaviour, and passes on the source's own promises, such as
// [[gnu::pure]]. Those are among the things that are being checked, so nothing may be built on them.
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

constexpr std::array kPromises = {llvm::Attribute::Memory,       llvm::Attribute::WillReturn,
                                  llvm::Attribute::MustProgress, llvm::Attribute::Speculatable,
                                  llvm::Attribute::AllocKind,    llvm::Attribute::Builtin};

void trap_before(llvm::UnreachableInst& end) {
  const auto* last = llvm::dyn_cast_or_null<llvm::CallInst>(end.getPrevNode());
  if (last == nullptr || !last->doesNotReturn()) Builder(&end).CreateIntrinsic(llvm::Intrinsic::trap, {}, {});
}

}  // namespace

void withdraw_promises(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  for (const auto promise : kPromises) function.removeFnAttr(promise);
  if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::Naked)) return;
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  function.addFnAttr("no-builtins");
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (llvm::isa<llvm::AssumeInst>(instruction)) {
      instruction->eraseFromParent();
    } else if (auto* end = llvm::dyn_cast<llvm::UnreachableInst>(instruction)) {
      trap_before(*end);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
               call && !llvm::isa<llvm::IntrinsicInst>(call)) {
      for (const auto promise : kPromises) call->removeFnAttr(promise);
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
