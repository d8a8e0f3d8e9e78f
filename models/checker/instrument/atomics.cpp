// Atomic instructions become calls, before anything could merge or weaken them.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <bit>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

Order to_order(llvm::AtomicOrdering ordering) {
  if (ordering == llvm::AtomicOrdering::SequentiallyConsistent) return Order::kSeqCst;
  if (llvm::isAcquireOrStronger(ordering))
    return llvm::isReleaseOrStronger(ordering) ? Order::kAcqRel : Order::kAcquire;
  return llvm::isReleaseOrStronger(ordering) ? Order::kRelease : Order::kRelaxed;
}

AtomicForm form_of(const Builder& builder, llvm::Type* type, llvm::AtomicOrdering ordering) {
  return {.size = static_cast<std::uint8_t>(layout_of(builder).getTypeAllocSize(type)), .order = to_order(ordering)};
}

std::optional<Op> op_of(llvm::AtomicRMWInst::BinOp operation) {
  using Update = llvm::AtomicRMWInst;
  constexpr std::array<std::pair<Update::BinOp, Op>, 7> kOps = {{{Update::Xchg, Op::kExchange},
                                                                 {Update::Add, Op::kAdd},
                                                                 {Update::Sub, Op::kAdd},
                                                                 {Update::And, Op::kAnd},
                                                                 {Update::Or, Op::kOr},
                                                                 {Update::Xor, Op::kXor},
                                                                 {Update::Nand, Op::kNand}}};
  const auto* found = llvm::find_if(kOps, [&](const auto& pair) { return pair.first == operation; });
  return found != kOps.end() ? std::optional(found->second) : std::nullopt;
}

// A maximum or a floating-point sum is the CAS loop that a machine without such an instruction runs.
llvm::Value* update_by_cas(Builder& builder, llvm::AtomicRMWInst& update) {
  llvm::Type* type = update.getType();
  llvm::Type* bits = builder.getIntNTy(static_cast<unsigned>(layout_of(builder).getTypeSizeInBits(type)));
  AtomicForm form = form_of(builder, type, update.getOrdering());
  llvm::Value* first = call_access_hook(builder, "atomic_load", bits, update.getPointerOperand(), {.size = form.size});

  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* loop = before->splitBasicBlock(&update);
  llvm::BasicBlock* after = loop->splitBasicBlock(&update);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  llvm::PHINode* expected = builder.CreatePHI(bits, 2);
  llvm::Value* old = builder.CreateBitCast(expected, type);
  llvm::Value* desired = llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  form.op = Op::kCas;
  llvm::Value* seen =
      call_access_hook(builder, "atomic_cas", bits, update.getPointerOperand(), form, {desired, expected});
  builder.CreateCondBr(builder.CreateICmpEQ(seen, expected), after, loop);
  expected->addIncoming(first, before);
  expected->addIncoming(seen, loop);
  return old;
}

// For a value that is narrower than its atomic object, Clang 19 copies each operand to a temporary. Nothing but atomic
// instructions uses that: they load it, and a CAS that fails stores into it.
bool fills_an_operand(const llvm::MemCpyInst& copy) {
  const auto uses_value = [](const llvm::User* user) { return llvm::cast<llvm::Instruction>(user)->isAtomic(); };
  return llvm::isa<llvm::AllocaInst>(copy.getRawDest()) && !copy.getRawDest()->hasOneUse() &&
         llvm::all_of(copy.getRawDest()->users(), [&](const llvm::User* user) {
           if (llvm::isa<llvm::LoadInst>(user)) return user->hasOneUse() && uses_value(user->user_back());
           const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
           const auto* result =
               store != nullptr ? llvm::dyn_cast<llvm::ExtractValueInst>(store->getOperand(0)) : nullptr;
           return user == &copy || (result != nullptr && llvm::isa<llvm::AtomicCmpXchgInst>(result->getOperand(0)));
         });
}

// Clang leaves out a long double's padding, which the CAS compares, and never copies the value that a CAS found back
// to the expected one. Either would make a retry loop fail for ever.
void complete_operand(llvm::MemCpyInst& copy) {
  auto& temporary = *llvm::cast<llvm::AllocaInst>(copy.getRawDest());
  if (temporary.getAllocatedType()->isX86_FP80Ty()) copy.setLength(Builder(&copy).getInt64(sizeof(Value)));
  for (llvm::User* user : llvm::to_vector(temporary.users())) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
      Builder(store->getNextNode()).CreateMemCpy(copy.getRawSource(), {}, &temporary, {}, copy.getLength());
  }
}

llvm::Value* replace_update(Builder& builder, llvm::AtomicRMWInst& update) {
  const std::optional<Op> op = op_of(update.getOperation());
  if (!op) return update_by_cas(builder, update);
  AtomicForm form = form_of(builder, update.getType(), update.getOrdering());
  form.op = *op;
  llvm::Value* operand = update.getValOperand();
  if (update.getOperation() == llvm::AtomicRMWInst::Sub) operand = builder.CreateNeg(operand);
  return call_access_hook(builder, "atomic_update", update.getType(), update.getPointerOperand(), form, {operand});
}

llvm::Value* replace_cas(Builder& builder, llvm::AtomicCmpXchgInst& cas) {
  llvm::Value* expected = cas.getCompareOperand();
  AtomicForm form = form_of(builder, expected->getType(), cas.getSuccessOrdering());
  form.failure = to_order(cas.getFailureOrdering());
  form.op = Op::kCas;
  form.weak = cas.isWeak() ? 1 : 0;
  llvm::Value* seen = call_access_hook(builder, "atomic_cas", expected->getType(), cas.getPointerOperand(), form,
                                       {cas.getNewValOperand(), expected});
  llvm::Value* succeeded = builder.CreateICmpEQ(seen, expected);
  llvm::cast<llvm::Instruction>(succeeded)->setMetadata(kUnannounced, llvm::MDNode::get(builder.getContext(), {}));
  if (cas.isWeak()) {
    llvm::Value* spurious = call_hook(builder, "cas_failed_spuriously", Suspends::kNo, builder.getInt32Ty(), {});
    succeeded = builder.CreateAnd(succeeded, builder.CreateIsNull(spurious));
  }
  llvm::Value* result = builder.CreateInsertValue(llvm::PoisonValue::get(cas.getType()), seen, 0);
  return builder.CreateInsertValue(result, succeeded, 1);
}

// Returns what takes the place of the instruction's result, if it has one.
llvm::Value* replace_atomic(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return replace_update(builder, *update);
  if (auto* cas = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) return replace_cas(builder, *cas);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return call_access_hook(builder, "atomic_load", load->getType(), load->getPointerOperand(),
                            form_of(builder, load->getType(), load->getOrdering()));
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value* value = store->getValueOperand();
    call_access_hook(builder, "atomic_store", builder.getVoidTy(), store->getPointerOperand(),
                     form_of(builder, value->getType(), store->getOrdering()), {value});
    return nullptr;
  }
  // A signal fence orders nothing between threads.
  const auto& fence = llvm::cast<llvm::FenceInst>(instruction);
  if (fence.getSyncScopeID() != llvm::SyncScope::SingleThread) {
    const AtomicForm form{.order = to_order(fence.getOrdering())};
    call_hook(builder, "atomic_fence", Suspends::kYes, builder.getVoidTy(),
              {builder.getInt64(std::bit_cast<std::uint64_t>(form))});
  }
  return nullptr;
}

}  // namespace

void replace_atomics(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(instruction);
    if (copy != nullptr && fills_an_operand(*copy)) complete_operand(*copy);
  }
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!instruction->isAtomic() || uses_another_address_space(*instruction)) continue;
    if (llvm::Value* result = replace_atomic(*instruction)) instruction->replaceAllUsesWith(result);
    instruction->eraseFromParent();
  }
}

}  // namespace fencepost::checker
