#include "models/checker/instrument/uninitialised.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/mark_operations.hpp"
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

// Clang makes a structure's padding either nothing or an array of bytes.
void zero_padding(Builder& builder, llvm::Value* object, llvm::Type* type) {
  std::uint64_t end = 0;
  const auto zero_up_to = [&](std::uint64_t offset) {
    if (offset > end)
      builder.CreateMemSet(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), object, end), builder.getInt8(0),
                           offset - end, {});
  };
  for (const Scalar& scalar : scalars_of(type, layout_of(builder))) {
    const llvm::Type* holder = llvm::ExtractValueInst::getIndexedType(type, llvm::ArrayRef(scalar.indices).drop_back());
    if (scalar.type->isIntegerTy(8) && holder->isArrayTy()) continue;
    zero_up_to(scalar.offset);
    end = scalar.offset + layout_of(builder).getTypeStoreSize(scalar.type);
  }
  zero_up_to(layout_of(builder).getTypeAllocSize(type));
}

// Clang fills neither a temporary nor a result. Each is known by having no declaration. An empty class has one byte.
void fill_temporaries(llvm::Function& function) {
  constexpr std::uint64_t kLargest = 1024;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (local == nullptr || !local->isStaticAlloca() || !local->getAllocatedType()->isStructTy()) continue;
    const std::uint64_t size =
        function.getParent()->getDataLayout().getTypeAllocSize(local->getAllocatedType()).getKnownMinValue();
    if (size <= 1 || size > kLargest || !llvm::findDVRDeclares(local).empty()) continue;
    llvm::SmallVector<llvm::Instruction*> starts;
    for (llvm::User* user : local->users()) {
      auto* const life = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
      if (life != nullptr && life->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
        starts.push_back(life->getNextNode());
    }
    if (starts.empty()) starts.push_back(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (llvm::Instruction* start : starts) {
      Builder builder(start);
      builder.CreateMemCpy(local, local->getAlign(), uninitialised_source(builder), {}, size);
      zero_padding(builder, local, local->getAllocatedType());
    }
  }
}

}  // namespace

llvm::Value* uninitialised_source(Builder& builder) {
  constexpr std::uint64_t kApart = std::uint64_t{1} << 32U;
  static std::uint64_t places = 0;
  llvm::Constant* all =
      builder.GetInsertBlock()->getModule()->getOrInsertGlobal(kUninitialisedSource, builder.getInt8Ty());
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), all, ++places * kApart);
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
  const bool is_own = !library_name(function);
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
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(store.getPointerOperand()));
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
    // Padding is zero. In the program's own plain structures, which it might hash or compare, it is still
    // uninitialised.
    llvm::Value* value = fill;
    if (kept && is_own && variables.is_plain(store)) {
      value = builder.CreateXor(fill, llvm::APInt::getSplat(kept->getBitWidth(), llvm::APInt(8, kStackFill)) & ~*kept);
    } else if (kept) {
      value = kept->isZero() ? builder.getInt(*kept) : builder.CreateAnd(fill, *kept);
    }
    store.setOperand(0, value);
    store.setVolatile(false);
  }
  if (is_own) fill_temporaries(function);
}

}  // namespace fencepost::checker
