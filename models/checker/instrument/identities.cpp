// Tells the runtime wherever the program could notice that two addresses, or two threads' ids, are not the same: see
// runtime/execution/reuse.hpp.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

bool could_be_identity(const llvm::Value* value) {
  if (value->getType()->isIntegerTy(64)) return !llvm::isa<llvm::Constant, llvm::ZExtInst, llvm::SExtInst>(value);
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == 0 &&
         !llvm::isa<llvm::Constant, llvm::AllocaInst>(llvm::getUnderlyingObject(value));
}

// A difference of two pointers is the same wherever their block lies, and a comparison, as std::less makes, is
// announced as one. A block's alignment is what its allocation asked for, or else chance, whether it is reused or not.
bool is_blind_to_place(const llvm::User* user) {
  using namespace llvm::PatternMatch;
  constexpr std::uint64_t kAlignment = 16;
  const auto is_address = [](const llvm::Value* each) {
    return llvm::isa<llvm::PtrToIntInst>(each) && could_be_identity(each);
  };
  if (llvm::isa<llvm::ICmpInst>(user) || match(user, m_Sub(m_Value(), m_Value())))
    return llvm::all_of(user->operands(), is_address);
  const llvm::APInt* number = nullptr;
  const bool is_remainder = match(user, m_URem(m_Value(), m_Power2(number)));
  if (!is_remainder && !match(user, m_And(m_Value(), m_APInt(number)))) return false;
  const llvm::APInt mask = is_remainder ? *number - 1 : *number;
  const auto tests_for_zero = [](const llvm::User* test) {
    return llvm::isa<llvm::ICmpInst>(test) && match(test->getOperand(1), m_Zero());
  };
  return mask.ult(kAlignment) || (mask.isMask() && llvm::all_of(user->users(), tests_for_zero));
}

// A string asks whether a source lies within itself. For two blocks the answer is no in either order.
bool only_tests_for_overlap(const llvm::Instruction& comparison) {
  for (const llvm::DILocation* place = comparison.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
    const llvm::StringRef name = place->getScope()->getSubprogram()->getName();
    if (name == "_M_disjunct" || name.starts_with("__is_pointer_in_range<")) return true;
  }
  return false;
}

// Brings out the uses of an address that is first put in a local variable, as a number.
void promote_numbers(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> locals;
  const auto stores_address = [](const llvm::User* user) {
    return llvm::isa<llvm::StoreInst>(user) && llvm::isa<llvm::PtrToIntInst>(user->getOperand(0));
  };
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && llvm::any_of(local->users(), stores_address) && llvm::isAllocaPromotable(local))
      locals.push_back(local);
  }
  if (locals.empty()) return;
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(locals, dominators);
}

}  // namespace

void announce_exposures(llvm::Function& function) {
  // libc++ hashes a pointer by its bytes, with no cast, and a thread's id is a number from the start.
  const std::optional<LibraryName> name = library_name(function);
  if (name && name->scope == "hash" && name->function == "operator()" && function.arg_size() == 2 &&
      (name->scope_arguments.ends_with("*>") || name->scope_arguments.contains("thread_id"))) {
    Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    call_hook(builder, "expose", Suspends::kNo, builder.getVoidTy(),
              {builder.CreateBitOrPointerCast(function.getArg(1), builder.getPtrTy())});
  }
  promote_numbers(function);
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!llvm::isa<llvm::PtrToIntInst>(instruction) || !could_be_identity(instruction->getOperand(0)) ||
        llvm::all_of(instruction->users(), is_blind_to_place)) {
      continue;
    }
    Builder builder(instruction);
    call_hook(builder, "expose", Suspends::kNo, builder.getVoidTy(), {instruction->getOperand(0)});
  }
}

// Few comparisons are of two identities, so that is tested in line.
void announce_comparisons(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(instruction);
    if (comparison == nullptr || comparison->hasMetadata(kUnannounced) ||
        !llvm::all_of(comparison->operands(), could_be_identity))
      continue;
    Builder builder(comparison);
    llvm::Value* one = builder.CreateBitOrPointerCast(comparison->getOperand(0), builder.getInt64Ty());
    llvm::Value* other = builder.CreateBitOrPointerCast(comparison->getOperand(1), builder.getInt64Ty());
    llvm::Value* place = builder.CreateAnd(builder.CreateAnd(one, other), kThreadsMemory);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(place), comparison, false));
    if (comparison->isEquality() || only_tests_for_overlap(*comparison)) {
      call_hook(builder, "compare", Suspends::kNo, builder.getVoidTy(), {one, other});
      continue;
    }
    llvm::Value* const is_reversed = builder.CreateIsNotNull(
        call_hook(builder, "is_order_reversed", Suspends::kNo, builder.getInt32Ty(), {one, other}));
    llvm::BasicBlock* const asked = builder.GetInsertBlock();
    builder.SetInsertPoint(comparison);
    llvm::PHINode* const change = builder.CreatePHI(builder.getInt1Ty(), 2);
    change->addIncoming(builder.getFalse(), asked->getSinglePredecessor());
    change->addIncoming(is_reversed, asked);
    builder.SetInsertPoint(comparison->getNextNode());
    llvm::Value* const result = builder.CreateXor(comparison, change);
    comparison->replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != result; });
  }
}

}  // namespace fencepost::checker
