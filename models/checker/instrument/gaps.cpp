// Puts a gap after each variable and each global that ends in an array, as the runtime does after each heap block. An
// overrun is then caught in whichever function it happens.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

llvm::StructType* with_gap(llvm::Type* type) {
  return llvm::StructType::get(type, llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()), kGapAfterBlock));
}

void announce_gap(Builder& builder, llvm::Value* variable, llvm::Value* size) {
  call_hook(builder, "gap", Suspends::kNo, builder.getVoidTy(),
            {builder.CreateGEP(builder.getInt8Ty(), variable, size)});
}

}  // namespace

// Clang makes a structure's padding a last array of a few bytes, in a packed type.
bool ends_in_an_array(const llvm::Type* type) {
  const auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (record == nullptr || record->getNumElements() == 0) return type->isArrayTy();
  const llvm::Type* last = record->elements().back();
  const bool is_padded = record->isPacked() && last->isArrayTy() && last->getArrayElementType()->isIntegerTy(8) &&
                         last->getArrayNumElements() < 8;
  const auto members = record->elements().drop_back(is_padded ? 1 : 0);
  return !members.empty() && ends_in_an_array(members.back());
}

void add_gaps_to_variables(llvm::Function& function) {
  llvm::SmallPtrSet<llvm::AllocaInst*, 8> arrays;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* const begin = llvm::dyn_cast<llvm::CallInst>(instruction);
    if (begin == nullptr || begin->getCalledOperand()->getName() != "__fencepost_begin_variable") continue;
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(begin->getArgOperand(0));
    if (local == nullptr || !(local->isArrayAllocation() || ends_in_an_array(local->getAllocatedType()))) continue;
    Builder builder(begin->getNextNode());
    announce_gap(builder, local, begin->getArgOperand(1));
    arrays.insert(local);
  }
  for (llvm::AllocaInst* local : arrays) {
    Builder builder(local);
    llvm::Value* const size =
        builder.CreateAdd(size_in_bytes(*local, layout_of(builder)), builder.getInt64(kGapAfterBlock));
    local->setAllocatedType(builder.getInt8Ty());
    local->setOperand(0, size);
    for (llvm::User* user : local->users()) {
      auto* const life = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
      if (life != nullptr && life->arg_size() == 2) life->setArgOperand(0, builder.getInt64(UINT64_MAX));  // All of it.
    }
  }
}

void add_gaps_to_globals(llvm::Module& module) {
  llvm::Function* constructor = nullptr;
  for (llvm::GlobalVariable* global : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    // The linker may choose another definition, or lay several out as one array in a section of their own.
    const bool is_the_only = global->hasInitializer() && (global->hasExternalLinkage() || global->hasInternalLinkage());
    if (!is_the_only || global->hasSection() || global->hasComdat() || global->isThreadLocal() ||
        global->getAddressSpace() != 0 || global->getName().starts_with("_ZT") ||
        !ends_in_an_array(global->getValueType())) {
      continue;
    }
    if (constructor == nullptr) constructor = llvm::createSanitizerCtor(module, "fencepost.gaps");
    Builder builder(constructor->getEntryBlock().getTerminator());
    llvm::StructType* const type = with_gap(global->getValueType());
    auto* const longer =
        new llvm::GlobalVariable(module, type, global->isConstant(), global->getLinkage(),
                                 llvm::ConstantStruct::get(type, global->getInitializer(),
                                                           llvm::Constant::getNullValue(type->getElementType(1))),
                                 "", global);
    longer->copyAttributesFrom(global);
    longer->copyMetadata(global, 0);
    longer->setAlignment(module.getDataLayout().getPreferredAlign(global));
    longer->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
    longer->takeName(global);
    announce_gap(builder, longer, builder.getInt64(module.getDataLayout().getTypeAllocSize(global->getValueType())));
    global->replaceAllUsesWith(longer);
    global->eraseFromParent();
  }
  if (constructor != nullptr) llvm::appendToGlobalCtors(module, constructor, 0);
}

}  // namespace fencepost::checker
