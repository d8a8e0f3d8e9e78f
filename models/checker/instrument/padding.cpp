#include "models/checker/instrument/padding.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "models/checker/instrument/library_names.hpp"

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

}  // namespace fencepost::checker
