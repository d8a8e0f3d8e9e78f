#include "models/checker/instrument/bit_fields.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/hook_calls.hpp"

namespace fencepost::checker {
namespace {

// The bytes of the class's run that holds the offset.
std::optional<std::pair<std::uint64_t, std::uint64_t>> run_holding(std::uint64_t offset, const llvm::MDNode* type) {
  while (const auto* alias = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) type = alias->getBaseType();
  const auto* record = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (record == nullptr || record->getRawAnnotations() == nullptr) return std::nullopt;
  for (const llvm::MDOperand& annotation : llvm::cast<llvm::MDNode>(record->getRawAnnotations())->operands()) {
    const auto* tag = llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MDNode>(annotation)->getOperand(1));
    llvm::StringRef text = tag != nullptr ? tag->getString() : "";
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    if (!text.consume_front(kBitFieldRun)) continue;
    llvm::to_integer(text.ltrim().split(' ').first, begin);
    llvm::to_integer(text.ltrim().split(' ').second, end);
    if (offset >= begin && offset < end) return std::pair{begin, end};
  }
  return std::nullopt;
}

}  // namespace

llvm::DenseMap<const llvm::Value*, ByteRun> resolve_member_addresses(llvm::Function& function) {
  llvm::DenseMap<const llvm::Value*, ByteRun> runs;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    const bool is_member = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::preserve_struct_access_index;
    if (!is_member && (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::preserve_array_access_index))
      continue;
    Builder builder(call);
    llvm::Value* base = call->getArgOperand(0);
    // A member has its index. An element has how many zeros come before its index.
    const std::uint64_t number = llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->getZExtValue();
    llvm::SmallVector<llvm::Value*> indices(is_member ? 1 : number, builder.getInt32(0));
    indices.push_back(call->getArgOperand(is_member ? 1 : 2));
    // An instruction of its own, even for a constant, so that it stands for this access alone.
    llvm::Value* address =
        builder.Insert(llvm::GetElementPtrInst::CreateInBounds(call->getParamElementType(0), base, indices));
    const auto offset =
        static_cast<std::uint64_t>(layout_of(builder).getIndexedOffsetInType(call->getParamElementType(0), indices));
    const auto run =
        is_member ? run_holding(offset, call->getMetadata(llvm::LLVMContext::MD_preserve_access_index)) : std::nullopt;
    if (run)
      runs[address] = {builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, run->first),
                       run->second - run->first};
    call->replaceAllUsesWith(address);
    call->eraseFromParent();
  }
  return runs;
}

}  // namespace fencepost::checker
