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

}  // namespace

// A variable whose address goes straight to an older object, or is returned, stays in memory. Any other is
// uninitialised from its end on, so that a value which is read from it can decide nothing.
void guard_variables_ends(llvm::Function& function) {
  if (library_name(function)) return;
  llvm::DenseMap<const llvm::AllocaInst*, std::size_t> births;  // Clang makes them in the order of the source.
  for (llvm::Instruction* instruction : instructions_of(function)) {
    Builder builder(instruction);
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction)) births.try_emplace(local, births.size());
    auto* const store = llvm::dyn_cast<llvm::StoreInst>(instruction);
    auto* const exit = llvm::dyn_cast<llvm::ReturnInst>(instruction);
    llvm::AllocaInst* const escaping = local_of(store != nullptr  ? store->getValueOperand()
                                                : exit != nullptr ? exit->getReturnValue()
                                                                  : nullptr);
    const llvm::AllocaInst* const holder = store != nullptr ? local_of(store->getPointerOperand()) : nullptr;
    if (escaping != nullptr && (holder == nullptr || births.lookup(holder) < births.lookup(escaping)))
      call_hook(builder, kPin, Suspends::kNo, builder.getVoidTy(), {escaping});

    const auto* end = llvm::dyn_cast<llvm::LifetimeIntrinsic>(instruction);
    if (end == nullptr || end->getIntrinsicID() != llvm::Intrinsic::lifetime_end) continue;
    llvm::AllocaInst* const ended = local_of(end->getArgOperand(end->arg_size() - 1));
    if (ended == nullptr || !ended->isStaticAlloca() || llvm::isAllocaPromotable(ended)) continue;
    builder.CreateMemCpy(ended, {}, uninitialised_source(builder), {}, size_in_bytes(*ended, layout_of(builder)))
        ->setMetadata(kLastFill, llvm::MDNode::get(function.getContext(), {}));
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
