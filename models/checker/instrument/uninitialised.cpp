#include "models/checker/instrument/uninitialised.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/padding.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

constexpr llvm::StringRef kUninitialisedSource = "fencepost.uninitialised";

// With -ftrivial-auto-var-init=zero, the program may count on the zeros.
bool is_fill_of_variable(const llvm::Instruction& instruction) {
  const llvm::MDNode* notes = instruction.getMetadata(llvm::LLVMContext::MD_annotation);
  if (notes == nullptr || !llvm::isa<llvm::StoreInst, llvm::MemIntrinsic>(instruction)) return false;
  const auto* value =
      llvm::dyn_cast<llvm::Constant>(instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 0 : 1));
  return value != nullptr && !value->isNullValue() && notes->getOperand(0).equalsStr("auto-init");
}

}  // namespace

llvm::Value* uninitialised_source(Builder& builder) {
  return builder.GetInsertBlock()->getModule()->getOrInsertGlobal(kUninitialisedSource, builder.getInt8Ty());
}

bool is_uninitialised_source(const llvm::Value* address) {
  return llvm::getUnderlyingObject(address)->getName() == kUninitialisedSource;
}

llvm::Constant* fill_of(const llvm::LoadInst& load) {
  const llvm::DataLayout& layout = load.getModule()->getDataLayout();
  const std::vector<std::uint8_t> bytes(layout.getTypeAllocSize(load.getType()), kStackFill);
  llvm::Constant* fill =
      llvm::ConstantFoldLoadFromConst(llvm::ConstantDataArray::get(load.getContext(), bytes), load.getType(), layout);
  return fill != nullptr ? fill : llvm::Constant::getNullValue(load.getType());
}

void expose_fills(llvm::Function& function) {
  const ValueBits variables(function);
  const llvm::AllocaInst* filled = nullptr;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!is_fill_of_variable(*instruction)) continue;
    Builder builder(instruction);
    llvm::Value* source = uninitialised_source(builder);
    if (auto* range = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
      builder.CreateMemCpy(range->getRawDest(), range->getDestAlign(), source, {}, range->getLength());
      range->eraseFromParent();
      continue;
    }
    auto& store = *llvm::cast<llvm::StoreInst>(instruction);
    const std::optional<llvm::APInt> kept = variables.written_by(store);
    // Clang fills a small variable part by part. One copy does that, and the parts with padding are written again.
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(store.getPointerOperand()->stripInBoundsConstantOffsets());
    if (local != nullptr && local->getAllocatedType()->isAggregateType() && local->isStaticAlloca()) {
      if (std::exchange(filled, local) != local)
        builder.CreateMemCpy(local, local->getAlign(), source, {}, size_in_bytes(*local, layout_of(builder)));
      if (!kept) {
        store.eraseFromParent();
        continue;
      }
    }
    llvm::LoadInst* fill = builder.CreateAlignedLoad(
        kept ? builder.getIntNTy(kept->getBitWidth()) : store.getValueOperand()->getType(), source, llvm::Align());
    fill->setMetadata(kUnannounced, llvm::MDNode::get(function.getContext(), {}));
    store.setOperand(0, !kept ? fill : kept->isZero() ? builder.getInt(*kept) : builder.CreateAnd(fill, *kept));
    store.setVolatile(false);
  }
}

}  // namespace fencepost::checker
