#include "models/checker/instrument/markers.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <bit>

#include "models/checker/instrument/bit_fields.hpp"
#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"
#include "models/checker/instrument/uninitialised.hpp"

namespace fencepost::checker {
namespace {

void add_marker(llvm::Instruction& before, llvm::Value* address, llvm::Value* detail, llvm::StringRef kind = "") {
  Builder builder(&before);
  const std::array<llvm::Value*, 3> operands{address, builder.getInt64(1),
                                             detail->getType()->isPointerTy()
                                                 ? builder.CreatePtrToInt(detail, builder.getInt64Ty())
                                                 : builder.CreateZExt(detail, builder.getInt64Ty())};
  llvm::CallInst* marker = builder.CreateAssumption(builder.getTrue(), {llvm::OperandBundleDef("align", operands)});
  if (!kind.empty()) marker->setMetadata(kind, llvm::MDNode::get(builder.getContext(), {}));
}

llvm::Constant* size_of(const llvm::Instruction& where, llvm::Type* type) {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(where.getContext()),
                                where.getModule()->getDataLayout().getTypeStoreSize(type).getKnownMinValue());
}

bool stores_vptr(const llvm::StoreInst& store) {
  const llvm::MDNode* type = store.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (type != nullptr && type->isTBAAVtableAccess()) return true;
  const llvm::Value* value = store.getValueOperand();
  return value->getType()->isPointerTy() && value->stripInBoundsConstantOffsets()->getName().starts_with("_ZTV");
}

void mark_load_or_store(llvm::Instruction& access, ByteRun bit_fields) {
  llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  const llvm::StringRef kind = store != nullptr ? kWriteKind : "";
  if (bit_fields.address != nullptr)
    return add_marker(access, bit_fields.address, Builder(&access).getInt64(bit_fields.size), kind);
  if (store != nullptr && stores_vptr(*store)) return add_marker(access, address, store->getValueOperand(), kVptrKind);
  add_marker(access, address, size_of(access, llvm::getLoadStoreType(&access)), kind);
}

// To copy an object, Clang also reads its tail padding, where a derived class may keep a member. The source reads only
// up to the end of the last field, which is listed as an offset, a size and a type.
llvm::Value* length_read(llvm::MemTransferInst& copy) {
  const llvm::MDNode* fields = copy.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  if (fields == nullptr || fields->getNumOperands() == 0) return copy.getLength();
  std::uint64_t end = 0;
  const auto number = [&](unsigned index) {
    return llvm::mdconst::extract<llvm::ConstantInt>(fields->getOperand(index))->getZExtValue();
  };
  for (unsigned index = 0; index < fields->getNumOperands(); index += 3)
    end = std::max(end, number(index) + number(index + 1));
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  return length != nullptr && end < length->getZExtValue() ? Builder(&copy).getInt64(end) : copy.getLength();
}

// The arguments that va_arg reads lie where the code generator has put them, in no variable.
bool is_variadic_argument(const llvm::Value* address) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects);
  return llvm::any_of(objects, [](const llvm::Value* object) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(object);
    const auto* field = load != nullptr ? llvm::dyn_cast<llvm::GEPOperator>(load->getPointerOperand()) : nullptr;
    const auto* list = field != nullptr ? llvm::dyn_cast<llvm::StructType>(field->getSourceElementType()) : nullptr;
    return list != nullptr && list->hasName() && list->getName().contains("__va_list");
  });
}

void mark_call(llvm::CallBase& call) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
      copy != nullptr && !is_variadic_argument(copy->getRawSource()) && !is_uninitialised_source(copy->getRawSource()))
    add_marker(call, copy->getRawSource(), length_read(*copy));
  if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    add_marker(call, fill->getRawDest(), fill->getLength(), kWriteKind);
  }
  // The code generator copies these for the callee.
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    if (!call.isByValArgument(index)) continue;
    add_marker(call, call.getArgOperand(index), size_of(call, call.getParamByValType(index)));
  }
}

}  // namespace

llvm::Use* operands_of(llvm::Instruction& marker) {
  auto& call = llvm::cast<llvm::CallInst>(marker);
  const bool has_address = call.hasOperandBundles() && call.getOperandBundleAt(0).getTagName() == "align";
  return has_address ? call.op_begin() + call.getBundleOperandsStartIndex() : nullptr;
}

bool could_be_atomic(llvm::Instruction& access) {
  if (!access.isVolatile() || !llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) return false;
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const llvm::TypeSize bits = access.getModule()->getDataLayout().getTypeSizeInBits(type);
  const bool is_number = type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPointerTy();
  return is_number && !bits.isScalable() && std::has_single_bit(bits.getFixedValue()) && bits.getFixedValue() >= 8 &&
         bits.getFixedValue() <= 8 * sizeof(Value) && !uses_another_address_space(access);
}

void mark_stores_to_parts(llvm::Function& function) {
  llvm::DenseSet<const llvm::Value*> marked;
  const std::vector<llvm::Instruction*> instructions = instructions_of(function);
  for (llvm::Instruction* instruction : instructions) {
    if (is_marker(instruction) && operands_of(*instruction) != nullptr)
      marked.insert(llvm::getUnderlyingObject(operands_of(*instruction)[kAddress]));
  }
  for (llvm::Instruction* instruction : instructions) {
    if (!llvm::isa<llvm::StoreInst, llvm::MemSetInst>(instruction) || could_be_atomic(*instruction)) continue;
    auto* const fill = llvm::dyn_cast<llvm::MemSetInst>(instruction);
    const llvm::Value* object = llvm::getUnderlyingObject(instruction->getOperand(fill != nullptr ? 0 : 1));
    if (!llvm::isa<llvm::AllocaInst>(object) || marked.contains(object)) continue;
    fill != nullptr ? mark_call(*fill) : mark_load_or_store(*instruction, {});
  }
}

void mark_accesses(llvm::Function& function) {
  const auto bit_field_runs = resolve_member_addresses(function);
  llvm::DenseSet<const llvm::Value*> promotable;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && llvm::isAllocaPromotable(local)) promotable.insert(local);
  }
  const bool is_announced = !function.hasFnAttribute(kUnannounced);
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(instruction);
    const ByteRun run = bit_field_runs.lookup(address);
    // A part of a run of bit-fields is no atomic object, even if it is volatile.
    if (is_announced && !instruction->hasMetadata(kUnannounced) && !uses_another_address_space(*instruction) &&
        (!could_be_atomic(*instruction) || run.address != nullptr)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) mark_call(*call);
      if (address != nullptr && !promotable.contains(address) && !is_variadic_argument(address))
        mark_load_or_store(*instruction, run);
    }
    // Types were needed only for the markers. Nothing may be built on the promise of strict aliasing.
    instruction->setAAMetadata(llvm::AAMDNodes());
  }
}

}  // namespace fencepost::checker
