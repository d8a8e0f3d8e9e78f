// A variable that is promoted to IR values has no end that the runtime could see. These steps keep a use after its end
// from being lost, where the pointer to it is promoted too.
#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"
#include "models/checker/instrument/uninitialised.hpp"

namespace fencepost::checker {
namespace {

// A call of this, which the runtime does not have, keeps its argument in memory.
constexpr llvm::StringRef kPin = "pin";
constexpr llvm::StringRef kLastFill = "fencepost-last-fill";

llvm::AllocaInst* local_of(llvm::Value* pointer) {
  return pointer != nullptr && pointer->getType()->isPointerTy()
             ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer))
             : nullptr;
}

void fill_last(llvm::Instruction& end, llvm::AllocaInst* local) {
  if (local == nullptr || !local->isStaticAlloca() || llvm::isAllocaPromotable(local)) return;
  Builder builder(&end);
  if (llvm::Value* size = size_in_bytes(*local, layout_of(builder)))
    builder.CreateMemCpy(local, {}, uninitialised_source(builder), {}, size)
        ->setMetadata(kLastFill, llvm::MDNode::get(end.getContext(), {}));
}

}  // namespace

// A variable stays in memory if it ends in an array, since SROA deletes an access that it sees to be out of bounds; or
// if its address goes straight to an older object, or is returned. Any other is uninitialised from its end on, so that
// a value which is read from it can decide nothing.
void guard_variables_ends(llvm::Function& function) {
  if (library_name(function)) return;
  llvm::DenseMap<const llvm::AllocaInst*, std::size_t> births;  // Clang makes them in the order of the source.
  llvm::SmallVector<llvm::AllocaInst*> parameters;
  const auto pin = [](llvm::Instruction* before, llvm::AllocaInst* local) {
    Builder builder(before);
    call_hook(builder, kPin, Suspends::kNo, builder.getVoidTy(), {local});
  };
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
      births.try_emplace(local, births.size());
      if (!local->isStaticAlloca()) continue;
      if (ends_in_an_array(local->getAllocatedType())) pin(function.getEntryBlock().getTerminator(), local);
      if (llvm::none_of(local->users(),
                        [](const llvm::User* user) { return llvm::isa<llvm::LifetimeIntrinsic>(user); }))
        parameters.push_back(local);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
      llvm::AllocaInst* const escaping = local_of(store->getValueOperand());
      const llvm::AllocaInst* const holder = local_of(store->getPointerOperand());
      if (escaping != nullptr && (holder == nullptr || births.lookup(holder) < births.lookup(escaping)))
        pin(store, escaping);
    } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(instruction)) {
      if (exit->getParent()->getTerminatingMustTailCall() != nullptr) continue;
      if (llvm::AllocaInst* returned = local_of(exit->getReturnValue())) pin(exit, returned);
      for (llvm::AllocaInst* parameter : parameters) fill_last(*exit, parameter);
    } else if (auto* end = llvm::dyn_cast<llvm::LifetimeIntrinsic>(instruction)) {
      if (end->getIntrinsicID() == llvm::Intrinsic::lifetime_end)
        fill_last(*end, local_of(end->getArgOperand(end->arg_size() - 1)));
    }
  }
}

// The variables that are still in memory have their ends announced.
void drop_guards_of_ends(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
    if (call == nullptr) continue;
    if (call->hasMetadata(kLastFill) ||
        (hook_suspends(*call) && call->getCalledFunction()->getName().ends_with("_pin")))
      instruction->eraseFromParent();
  }
}

}  // namespace fencepost::checker
