// std::min and std::max branch, and the search follows each branch on the time both ways. So the shortest and longest
// of seven durations would cost thousands of executions. Where only the result's value is used, one operation gives it.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

// The integer that the type is, or that a duration or a time point holds and is compared by.
const llvm::DIBasicType* count_of(const llvm::DIType* type) {
  if (const auto* basic = llvm::dyn_cast_or_null<llvm::DIBasicType>(type)) {
    const unsigned encoding = basic->getEncoding();
    return encoding == llvm::dwarf::DW_ATE_signed || encoding == llvm::dwarf::DW_ATE_unsigned ? basic : nullptr;
  }
  const auto* record = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (record == nullptr || !record->getIdentifier().starts_with("_ZTSNSt") ||
      record->getScope()->getName() != "chrono" ||
      (!record->getName().starts_with("duration<") && !record->getName().starts_with("time_point<"))) {
    return nullptr;
  }
  for (const llvm::DINode* element : record->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member != nullptr && member->getTag() == llvm::dwarf::DW_TAG_member && !member->isStaticMember())
      return count_of(without_aliases(member->getBaseType()));
  }
  return nullptr;
}

// The one load or copy that reads through the result, if nothing can have been written before it.
llvm::Instruction* only_reader_of(llvm::CallBase& call) {
  constexpr int kFurthest = 16;
  llvm::Value* reference = &call;
  llvm::Instruction* next = &call;
  for (int steps = 0; steps < kFurthest && reference->hasOneUse(); ++steps) {
    if (next != &call && next->isTerminator() && next->getNumSuccessors() != 1) return nullptr;
    next = next->isTerminator() ? &next->getSuccessor(0)->front() : next->getNextNode();
    const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(next);
    if (next != reference->user_back()) {
      if (!llvm::isa<llvm::GetElementPtrInst, llvm::BranchInst>(next)) return nullptr;
    } else if (llvm::isa<llvm::PHINode, llvm::GetElementPtrInst>(next)) {
      reference = next;
    } else {
      return llvm::isa<llvm::LoadInst>(next) || (copy != nullptr && copy->getRawSource() == reference) ? next : nullptr;
    }
  }
  return nullptr;
}

}  // namespace

void compute_extremes(llvm::Function& function) {
  for (const auto& [call, callee] : library_calls_in(function)) {
    if ((callee.function != "min" && callee.function != "max") || call->arg_size() != 2 ||
        !call->getType()->isPointerTy() || call->getCalledFunction() == nullptr) {
      continue;
    }
    const llvm::DIBasicType* count = count_of(parameter_type(*call->getCalledFunction(), 0, true));
    llvm::Instruction* const reader = count != nullptr ? only_reader_of(*call) : nullptr;
    if (reader == nullptr) continue;
    Builder builder(call);
    llvm::Type* const type = builder.getIntNTy(static_cast<unsigned>(count->getSizeInBits()));
    const bool is_signed = count->getEncoding() == llvm::dwarf::DW_ATE_signed;
    const llvm::Intrinsic::ID id = callee.function == "min" ? is_signed ? llvm::Intrinsic::smin : llvm::Intrinsic::umin
                                   : is_signed              ? llvm::Intrinsic::smax
                                                            : llvm::Intrinsic::umax;
    llvm::Value* const result = Builder(&function.getEntryBlock().front()).CreateAlloca(type);
    llvm::Value* const first = builder.CreateLoad(type, call->getArgOperand(0));
    llvm::Value* const second = builder.CreateLoad(type, call->getArgOperand(1));
    builder.CreateLifetimeStart(result);
    builder.CreateStore(builder.CreateBinaryIntrinsic(id, first, second), result);
    Builder(reader->getNextNode()).CreateLifetimeEnd(result);
    replace_call(*call, result);
  }
}

}  // namespace fencepost::checker
