#include "models/checker/instrument/padding.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {

llvm::APInt value_bits(const llvm::DIType& type, const llvm::Module& module) {
  const auto size = static_cast<unsigned>(type.getSizeInBits());
  if (type.getName() == "long double" && llvm::Triple(module.getTargetTriple()).isX86())
    return llvm::APInt::getLowBitsSet(size, std::min(size, 80U));
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(&type);
  if (composite == nullptr || composite->isForwardDecl() || type.getTag() == llvm::dwarf::DW_TAG_enumeration_type)
    return llvm::APInt::getAllOnes(size);

  llvm::APInt bits(size, 0);
  const auto add = [&](const llvm::APInt& part, std::uint64_t offset) {
    if (offset < size) bits |= part.zextOrTrunc(size) << static_cast<unsigned>(offset);
  };
  if (type.getTag() == llvm::dwarf::DW_TAG_array_type) {
    const llvm::APInt element = value_bits(*without_aliases(composite->getBaseType()), module);
    if (element.getBitWidth() == 0) return llvm::APInt::getAllOnes(size);
    for (unsigned offset = 0; offset < size; offset += element.getBitWidth()) add(element, offset);
    return bits;
  }
  for (const llvm::DINode* element : composite->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member == nullptr || member->isStaticMember()) continue;
    if (member->getTag() != llvm::dwarf::DW_TAG_member && member->getTag() != llvm::dwarf::DW_TAG_inheritance) continue;
    const llvm::APInt part = member->isBitField()
                                 ? llvm::APInt::getAllOnes(static_cast<unsigned>(member->getSizeInBits()))
                                 : value_bits(*without_aliases(member->getBaseType()), module);
    if (part.getBitWidth() == 0 && member->getOffsetInBits() < size) return llvm::APInt::getAllOnes(size);
    add(part, member->getOffsetInBits());
  }
  return bits;
}

ValueBits::ValueBits(llvm::Function& function) {
  constexpr std::uint64_t kMostBits = 256;  // Clang fills a variable this small with stores, one for each part.
  for (llvm::Instruction* instruction : instructions_of(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction->getDbgRecordRange())) {
      const llvm::DIType* type = without_aliases(record.getVariable()->getType());
      if (record.isDbgDeclare() && llvm::isa_and_present<llvm::DICompositeType>(type) &&
          type->getSizeInBits() <= kMostBits) {
        variables_[record.getAddress()] = value_bits(*type, *function.getParent());
        if ((type->getFlags() & llvm::DINode::FlagNonTrivial) == llvm::DINode::FlagZero)
          plain_.insert(record.getAddress());
      }
    }
  }
}

std::optional<llvm::APInt> ValueBits::written_by(const llvm::StoreInst& store) const {
  std::int64_t offset = 0;
  const auto found = variables_.find(
      llvm::GetPointerBaseWithConstantOffset(store.getPointerOperand(), offset, store.getModule()->getDataLayout()));
  const llvm::Type* type = store.getValueOperand()->getType();
  if (found == variables_.end() || offset < 0 || (!type->isIntegerTy() && !type->isX86_FP80Ty())) return std::nullopt;
  // Clang does not write a long double's padding at all.
  const unsigned size = type->isIntegerTy() ? type->getIntegerBitWidth() : 128;
  const auto first = static_cast<unsigned>(8 * offset);
  if (size % 8 != 0 || first + size > found->second.getBitWidth()) return std::nullopt;
  const llvm::APInt kept = found->second.extractBits(size, first);
  const bool has_padding = type->isIntegerTy() ? !kept.isAllOnes() : kept.isMask(80);
  return has_padding ? std::optional(kept) : std::nullopt;
}

bool ValueBits::is_plain(const llvm::StoreInst& store) const {
  return plain_.contains(llvm::getUnderlyingObject(store.getPointerOperand()));
}

void zero_initial_padding(llvm::Function& function) {
  const ValueBits variables(function);
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction);
    const std::optional<llvm::APInt> kept = store != nullptr ? variables.written_by(*store) : std::nullopt;
    if (!kept) continue;
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(store->getValueOperand());
    const auto* whole = llvm::dyn_cast<llvm::ConstantInt>(store->getValueOperand());
    const unsigned size = kept->getBitWidth();
    if (whole != nullptr && whole->getValue() == llvm::APInt::getSplat(size, llvm::APInt(8, kStackFill)))
      store->setOperand(0, llvm::ConstantInt::get(store->getContext(), whole->getValue() & *kept));
    if (real != nullptr)
      store->setOperand(0, llvm::ConstantInt::get(store->getContext(), real->getValue().bitcastToAPInt().zext(size)));
  }
}

}  // namespace fencepost::checker
