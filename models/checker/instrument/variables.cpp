// Tells the runtime when each variable that is in memory begins and ends, so that a later use of it is caught.
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

void announce(llvm::StringRef hook, llvm::Instruction& before, llvm::Value& variable, llvm::Value* size) {
  Builder builder(&before);
  call_hook(builder, hook, Suspends::kNo, builder.getVoidTy(), {&variable, size});
}

// For one that lives as long as its function.
void announce_whole_call(llvm::Function& function, llvm::Value& variable, llvm::Value* size) {
  auto* const local = llvm::dyn_cast<llvm::Instruction>(&variable);
  announce("begin_variable", local != nullptr ? *local->getNextNode() : function.getEntryBlock().front(), variable,
           size);
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction& last = *block.getTerminator();
    if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(last) && block.getTerminatingMustTailCall() == nullptr)
      announce("end_variable", last, variable, size);
  }
}

void announce_local(llvm::AllocaInst& local) {
  llvm::Value* const size = size_in_bytes(local, local.getModule()->getDataLayout());
  bool has_scope = false;
  for (llvm::User* user : llvm::to_vector(local.users())) {
    auto* const marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker == nullptr) continue;
    has_scope = true;
    const bool begins = marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
    announce(begins ? "begin_variable" : "end_variable", begins ? *marker->getNextNode() : *marker, local, size);
  }
  if (!has_scope) announce_whole_call(*local.getFunction(), local, size);
}

// The variables that `alloca` and arrays of variable length make all end when the stack pointer goes back up.
void announce_dynamic(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> locals) {
  for (llvm::AllocaInst* local : locals)
    announce("begin_variable", *local->getNextNode(), *local,
             size_in_bytes(*local, function.getParent()->getDataLayout()));
  Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* const at_entry = builder.CreateStackSave();
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    const bool restores = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::stackrestore;
    const bool returns =
        llvm::isa<llvm::ReturnInst>(instruction) && instruction->getParent()->getTerminatingMustTailCall() == nullptr;
    if (!restores && !returns) continue;
    builder.SetInsertPoint(instruction);
    llvm::Value* const lowest = builder.CreateStackSave();
    announce("end_variable", *instruction, *lowest,
             builder.CreatePtrDiff(builder.getInt8Ty(), restores ? call->getArgOperand(0) : at_entry, lowest));
  }
}

}  // namespace

void announce_variables(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> dynamic;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (local == nullptr || local->getAllocatedType()->isScalableTy()) continue;
    local->isStaticAlloca() ? announce_local(*local) : dynamic.push_back(local);
  }
  if (!dynamic.empty()) announce_dynamic(function, dynamic);
  for (llvm::Argument& parameter : function.args()) {
    if (llvm::Value* size = size_in_bytes(parameter, function.getParent()->getDataLayout()))
      announce_whole_call(function, parameter, size);
  }
}

}  // namespace fencepost::checker
