// Makes each function that could lead to an event keep the record that abi/frames.hpp describes.
//
// Soundness: the runtime takes two visits to a call for the same state if the records' parts and memory are the same.
// So a part may be left out only if no path from the call reads it.
#include "models/checker/abi/frames.hpp"

#include <llvm/Analysis/StackLifetime.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/liveness.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

using Functions = llvm::DenseSet<const llvm::Function*>;

// The callee's body, if the linker cannot replace it by one that does something else.
const llvm::Function* known_body(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && !callee->isDeclaration() && !callee->isInterposable() ? callee : nullptr;
}

bool may_suspend(const llvm::CallBase& call, const Functions& suspending) {
  if (call.isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call) || hook_suspends(call) == Suspends::kNo) return false;
  const llvm::Function* callee = known_body(call);
  return callee == nullptr || suspending.contains(callee);
}

std::vector<llvm::CallBase*> suspending_calls(llvm::Function& function, const Functions& suspending) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call != nullptr && may_suspend(*call, suspending)) calls.push_back(call);
  }
  return calls;
}

Functions suspending_functions(llvm::Module& module) {
  Functions suspending;
  std::vector<const llvm::Function*> open;
  for (llvm::Function& function : module) {
    if (!suspending_calls(function, {}).empty()) open.push_back(&function);
  }
  while (!open.empty()) {
    const llvm::Function* callee = open.back();
    open.pop_back();
    if (!suspending.insert(callee).second) continue;
    for (const llvm::User* user : callee->users()) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) open.push_back(call->getFunction());
    }
  }
  return suspending;
}

// The stores that follow an atomic load in a straight line, before anything is read. A retry loop often starts by
// overwriting what its failed round left behind:
//
//   do {
//     node->next = head.load();
//   } while (!head.compare_exchange_weak(node->next, node));
std::vector<llvm::StoreInst*> stores_after_load(llvm::CallBase& call) {
  std::vector<llvm::StoreInst*> stores;
  const auto is_hook = [](const llvm::Instruction& instruction, llvm::StringRef start) {
    const auto* hook = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return hook != nullptr && hook_suspends(*hook) && hook->getCalledFunction()->getName().starts_with(start);
  };
  const auto is_about_stores = [&](const llvm::Instruction& instruction) {
    return is_hook(instruction, "__fencepost_write") || is_hook(instruction, "__fencepost_store_mark");
  };
  if (!is_hook(call, "__fencepost_atomic_load")) return stores;
  for (llvm::Instruction* next = call.getNextNode(); next != nullptr; next = next->getNextNode()) {
    if (next->hasMetadata(kForMarks)) {
      if (next->isTerminator()) next = &next->getSuccessor(1)->front();
      if (next->hasMetadata(kForMarks) || llvm::isa<llvm::PHINode>(next)) continue;
    }
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(next)) {
      stores.push_back(store);
    } else if (next->mayReadOrWriteMemory() && !next->isLifetimeStartOrEnd() && !is_about_stores(*next)) {
      break;
    }
  }
  return stores;
}

class FrameRecorder {
 public:
  FrameRecorder(llvm::Function& function, std::vector<llvm::CallBase*> calls, llvm::GlobalVariable& innermost)
      : function_(function),
        layout_(function.getParent()->getDataLayout()),
        calls_(std::move(calls)),
        innermost_(innermost),
        builder_(function.getContext()) {}

  // Nothing is added to the function until all is known, since that would be taken for the program's own code.
  void run() {
    describe_calls();
    make_record();
    for (const auto& [value, slot] : slots_) copy_at_definition(*value, slot);
    announce_calls();
    for (llvm::BasicBlock& block : function_) leave_record(block);
  }

 private:
  struct DeadAddress {
    llvm::CallBase* call;
    llvm::Value* base;
    std::int64_t offset;
    std::uint32_t slot;
  };

  std::uint32_t bytes_of(llvm::Type* type) const {
    return static_cast<std::uint32_t>(layout_.getTypeStoreSize(type).getKnownMinValue());
  }

  std::uint32_t new_slot(std::uint32_t size) {
    return std::exchange(record_size_, record_size_ + static_cast<std::uint32_t>(llvm::alignTo(size, sizeof(void*))));
  }

  std::uint32_t slot_of(llvm::Value* value) {
    const auto [entry, is_new] = slots_.insert({value, 0});
    if (is_new) entry->second = new_slot(bytes_of(value->getType()));
    return entry->second;
  }

  void add_part(FramePart::Kind kind, std::uint32_t slot, std::uint64_t size) {
    llvm::append_range(table_, std::array{static_cast<std::uint32_t>(kind), slot, static_cast<std::uint32_t>(size)});
    ++table_[starts_.back()];
  }

  void add_values(llvm::CallBase& call, std::vector<llvm::Value*> values) {
    // A callee with a record of its own accounts for its parameters. An atomic operation's are in its action.
    const llvm::Function* callee = known_body(call);
    if (callee != nullptr ? callee->isVarArg() : !hook_suspends(call) || is_summary(call)) {
      for (llvm::Value* argument : call.operands()) {
        if (!is_fixed(*argument) && !llvm::is_contained(values, argument)) values.push_back(argument);
      }
    }
    std::uint32_t end = 0;
    for (llvm::Value* value : values) {
      const std::uint32_t slot = slot_of(value);
      const std::uint32_t size = bytes_of(value->getType());
      if (std::exchange(end, slot + size) == slot) {
        table_.back() += size;
      } else {
        add_part(FramePart::Kind::kValues, slot, size);
      }
    }
  }

  static bool is_summary(const llvm::CallBase& call) {
    const llvm::StringRef name = call.getCalledFunction()->getName();
    return name.contains("_wait") || name.contains("_semaphore_");
  }

  void add_overwritten(llvm::CallBase& call, const llvm::DominatorTree& dominators) {
    for (llvm::StoreInst* store : stores_after_load(call)) {
      llvm::APInt offset(64, 0);
      llvm::Value* base = store->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(layout_, offset);
      if (!dominators.dominates(base, &call)) continue;
      dead_.push_back({&call, base, offset.getSExtValue(), new_slot(sizeof(void*))});
      add_part(FramePart::Kind::kOverwritten, dead_.back().slot, bytes_of(store->getValueOperand()->getType()));
    }
  }

  void describe_calls() {
    std::vector<llvm::AllocaInst*> locals;
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
      if (local != nullptr && local->isStaticAlloca()) locals.push_back(local);
      if (local != nullptr && !local->isStaticAlloca() && dynamic_slot_ == 0) dynamic_slot_ = new_slot(sizeof(void*));
    }
    const std::vector<const llvm::AllocaInst*> watched(locals.begin(), locals.end());
    llvm::StackLifetime lifetimes(function_, watched, llvm::StackLifetime::LivenessType::May);
    lifetimes.run();
    const llvm::DominatorTree dominators(function_);
    LiveValues live = values_live_across(function_, calls_);

    for (llvm::CallBase* call : calls_) {
      starts_.push_back(table_.size());
      table_.push_back(0);
      add_values(*call, std::move(live[call]));
      for (llvm::AllocaInst* local : locals) {
        if (!lifetimes.isAliveAfter(local, call)) continue;
        add_part(FramePart::Kind::kVariable, slot_of(local), local->getAllocationSize(layout_)->getKnownMinValue());
      }
      for (llvm::Argument& parameter : function_.args()) {
        if (!parameter.hasByValAttr()) continue;
        add_part(FramePart::Kind::kVariable, slot_of(&parameter), bytes_of(parameter.getParamByValType()));
      }
      if (dynamic_slot_ != 0) add_part(FramePart::Kind::kDynamicArea, dynamic_slot_, 0);
      add_overwritten(*call, dominators);
    }
  }

  void store(llvm::Value* value, std::size_t offset) {
    builder_.CreateAlignedStore(value, builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), record_, offset),
                                llvm::Align(sizeof(void*)));
  }

  void make_record() {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    // A slot of a local is filled after the local is made, and before any call.
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::drop_begin(entry))) {
      const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && local->isStaticAlloca()) instruction.moveBefore(entry, entry.begin());
    }
    builder_.SetInsertPoint(&entry, entry.begin());
    record_ = builder_.CreateAlloca(llvm::ArrayType::get(builder_.getInt64Ty(), record_size_ / sizeof(void*)));
    builder_.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    auto* link = builder_.CreateLoad(builder_.getInt64Ty(), &innermost_);
    prologue_ = link;
    store(link, offsetof(FrameRecord, caller));
    store(builder_.CreateStackSave(), dynamic_slot_ != 0 ? dynamic_slot_ : offsetof(FrameRecord, stack_pointer));
  }

  void copy_at_definition(llvm::Value& value, std::uint32_t slot) {
    auto* definition = llvm::dyn_cast<llvm::Instruction>(&value);
    if (definition == nullptr || is_fixed(value)) {
      builder_.SetInsertPoint(prologue_);
    } else if (definition->isTerminator()) {
      // The result of an invoke exists only on the edge that it returns by.
      llvm::BasicBlock* edge = llvm::SplitEdge(definition->getParent(), definition->getSuccessor(0));
      builder_.SetInsertPoint(edge, edge->getFirstInsertionPt());
    } else {
      builder_.SetInsertPoint(definition->getParent(), *definition->getInsertionPointAfterDef());
    }
    store(&value, slot);
  }

  void announce_calls() {
    llvm::Constant* words = llvm::ConstantDataArray::get(function_.getContext(), table_);
    auto* table = new llvm::GlobalVariable(*function_.getParent(), words->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, words, "fencepost.calls");
    table->setAlignment(llvm::Align(alignof(FramePart)));
    for (const DeadAddress& dead : dead_) {
      builder_.SetInsertPoint(dead.call);
      store(builder_.CreateGEP(builder_.getInt8Ty(), dead.base,
                               builder_.getInt64(static_cast<std::uint64_t>(dead.offset))),
            dead.slot);
    }
    for (const auto& [call, start] : llvm::zip(calls_, starts_)) {
      builder_.SetInsertPoint(call);
      store(builder_.CreateConstInBoundsGEP1_64(builder_.getInt32Ty(), table, start), offsetof(FrameRecord, call));
      if (dynamic_slot_ != 0) store(builder_.CreateStackSave(), offsetof(FrameRecord, stack_pointer));
      builder_.CreateStore(record_, &innermost_);
    }
  }

  void leave_record(llvm::BasicBlock& block) {
    if (!llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator())) return;
    llvm::Instruction* tail_call = block.getTerminatingMustTailCall();
    builder_.SetInsertPoint(tail_call != nullptr ? tail_call : block.getTerminator());
    llvm::Value* link = builder_.CreateLoad(builder_.getInt64Ty(), record_);
    builder_.CreateStore(builder_.CreateAdd(link, builder_.getInt64(kFrameLinkTick)), &innermost_);
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  std::vector<llvm::CallBase*> calls_;
  llvm::GlobalVariable& innermost_;
  Builder builder_;

  llvm::MapVector<llvm::Value*, std::uint32_t> slots_;
  std::vector<DeadAddress> dead_;
  std::uint32_t dynamic_slot_ = 0;  // Zero if the frame has a fixed size.
  std::uint32_t record_size_ = sizeof(FrameRecord);
  std::vector<std::uint32_t> table_;  // Each call's CallDescription and parts.
  std::vector<std::size_t> starts_;

  llvm::AllocaInst* record_ = nullptr;
  llvm::Instruction* prologue_ = nullptr;
};

}  // namespace

void record_frames(llvm::Module& module) {
  auto* innermost = new llvm::GlobalVariable(module, llvm::Type::getInt64Ty(module.getContext()), false,
                                             llvm::GlobalValue::ExternalLinkage, nullptr, kInnermostFrameSymbol,
                                             nullptr, llvm::GlobalValue::InitialExecTLSModel);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) llvm::removeUnreachableBlocks(function);
  }
  const Functions suspending = suspending_functions(module);
  for (llvm::Function& function : module) {
    std::vector<llvm::CallBase*> calls = suspending_calls(function, suspending);
    if (!calls.empty()) FrameRecorder(function, std::move(calls), *innermost).run();
  }
}

}  // namespace fencepost::checker
