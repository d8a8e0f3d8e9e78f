// In SSA form a value is live on every path back from a use to its one definition, so each value is followed alone.
#include "models/checker/instrument/liveness.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace fencepost::checker {
namespace {

class LivenessWalk {
 public:
  explicit LivenessWalk(llvm::ArrayRef<llvm::CallBase*> calls) {
    for (const llvm::CallBase* call : calls) calls_in_[call->getParent()].push_back(call);
  }

  void follow(llvm::Value& value) {
    if (is_fixed(value)) return;
    const auto* definition = llvm::dyn_cast<llvm::Instruction>(&value);
    last_use_.clear();
    for (const llvm::Use& use : value.uses()) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      // A phi uses its operand on the edge from the block before.
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      extend(definition, phi != nullptr ? phi->getIncomingBlock(use) : user->getParent(),
             phi != nullptr ? nullptr : user);
    }
    for (const auto& [block, last] : last_use_) {
      const bool is_defined_here = definition != nullptr && definition->getParent() == block;
      const auto calls = calls_in_.find(block);
      if (calls == calls_in_.end()) continue;
      for (const llvm::CallBase* call : calls->second) {
        if (is_defined_here && !definition->comesBefore(call)) continue;
        if (last == nullptr || call->comesBefore(last)) live[call].push_back(&value);
      }
    }
  }

  LiveValues live;

 private:
  // Makes the value live in the block up to `use`, or with null to the block's end.
  void extend(const llvm::Instruction* definition, const llvm::BasicBlock* block, const llvm::Instruction* use) {
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::Instruction*>> open{{block, use}};
    while (!open.empty()) {
      const auto [at, until] = open.pop_back_val();
      const auto [entry, is_new] = last_use_.try_emplace(at, until);
      if (entry->second != nullptr && (until == nullptr || entry->second->comesBefore(until))) entry->second = until;
      if (!is_new || (definition != nullptr && definition->getParent() == at)) continue;
      for (const llvm::BasicBlock* before : llvm::predecessors(at)) open.emplace_back(before, nullptr);
    }
  }

  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<const llvm::CallBase*, 2>> calls_in_;
  // The blocks in which the value being followed is live, and how far.
  llvm::SmallDenseMap<const llvm::BasicBlock*, const llvm::Instruction*> last_use_;
};

}  // namespace

bool is_fixed(const llvm::Value& value) {
  if (!llvm::isa<llvm::Instruction, llvm::Argument>(value)) return true;
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(value.stripInBoundsConstantOffsets());
  return local != nullptr && local->isStaticAlloca();
}

LiveValues values_live_across(llvm::Function& function, llvm::ArrayRef<llvm::CallBase*> calls) {
  LivenessWalk walk(calls);
  for (llvm::Argument& argument : function.args()) walk.follow(argument);
  for (llvm::Instruction& instruction : llvm::instructions(function)) walk.follow(instruction);
  return std::move(walk.live);
}

}  // namespace fencepost::checker
