#include "models/checker/instrument/mark_operations.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

void add_scalars(const Scalar& part, const llvm::DataLayout& layout, llvm::SmallVectorImpl<Scalar>& scalars) {
  auto* const record = llvm::dyn_cast<llvm::StructType>(part.type);
  if (!part.type->isAggregateType()) {
    if (part.type->isSized() && !part.type->isScalableTy()) scalars.push_back(part);
    return;
  }
  const std::uint64_t count = record != nullptr ? record->getNumElements() : part.type->getArrayNumElements();
  for (unsigned index = 0; index < count; ++index) {
    Scalar member = part;
    member.type = llvm::ExtractValueInst::getIndexedType(part.type, index);
    member.indices.push_back(index);
    member.offset += record != nullptr ? layout.getStructLayout(record)->getElementOffset(index)
                                       : index * layout.getTypeAllocSize(member.type);
    add_scalars(member, layout, scalars);
  }
}

template <class Key, std::size_t kSize>
MarkOp listed_op(const std::array<std::pair<Key, MarkOp>, kSize>& table, unsigned key) {
  const auto* found = llvm::find_if(table, [&](const auto& pair) { return pair.first == key; });
  return found != table.end() ? found->second : MarkOp::kOpaque;
}

MarkOp op_of_opcode(unsigned opcode) {
  using Code = llvm::Instruction;
  constexpr auto kOps = std::to_array<std::pair<unsigned, MarkOp>>({{Code::Add, MarkOp::kAdd},
                                                                    {Code::Sub, MarkOp::kSub},
                                                                    {Code::Mul, MarkOp::kMul},
                                                                    {Code::SDiv, MarkOp::kSDiv},
                                                                    {Code::UDiv, MarkOp::kUDiv},
                                                                    {Code::SRem, MarkOp::kSRem},
                                                                    {Code::URem, MarkOp::kURem},
                                                                    {Code::And, MarkOp::kAnd},
                                                                    {Code::Or, MarkOp::kOr},
                                                                    {Code::Xor, MarkOp::kXor},
                                                                    {Code::Shl, MarkOp::kShl},
                                                                    {Code::LShr, MarkOp::kLShr},
                                                                    {Code::AShr, MarkOp::kAShr},
                                                                    {Code::ZExt, MarkOp::kZExt},
                                                                    {Code::Trunc, MarkOp::kZExt},
                                                                    {Code::PtrToInt, MarkOp::kZExt},
                                                                    {Code::SExt, MarkOp::kSExt},
                                                                    {Code::FAdd, MarkOp::kFAdd},
                                                                    {Code::FSub, MarkOp::kFSub},
                                                                    {Code::FMul, MarkOp::kFMul},
                                                                    {Code::FDiv, MarkOp::kFDiv},
                                                                    {Code::FPExt, MarkOp::kFResize},
                                                                    {Code::FPTrunc, MarkOp::kFResize},
                                                                    {Code::SIToFP, MarkOp::kFFromSigned},
                                                                    {Code::UIToFP, MarkOp::kFFromUnsigned},
                                                                    {Code::FPToSI, MarkOp::kFToInteger},
                                                                    {Code::FPToUI, MarkOp::kFToInteger}});
  return listed_op(kOps, opcode);
}

// The runtime compares only floating-point values that cannot be NaN, so ordered and unordered are the same.
MarkOp op_of_predicate(llvm::CmpInst::Predicate predicate) {
  using Test = llvm::CmpInst;
  constexpr auto kOps = std::to_array<std::pair<unsigned, MarkOp>>({{Test::ICMP_EQ, MarkOp::kEqual},
                                                                    {Test::ICMP_NE, MarkOp::kUnequal},
                                                                    {Test::ICMP_SLT, MarkOp::kSLess},
                                                                    {Test::ICMP_SLE, MarkOp::kSAtMost},
                                                                    {Test::ICMP_ULT, MarkOp::kULess},
                                                                    {Test::ICMP_ULE, MarkOp::kUAtMost},
                                                                    {Test::FCMP_OEQ, MarkOp::kFEqual},
                                                                    {Test::FCMP_UNE, MarkOp::kFUnequal},
                                                                    {Test::FCMP_OLT, MarkOp::kFLess},
                                                                    {Test::FCMP_OLE, MarkOp::kFAtMost}});
  return listed_op(kOps, predicate);
}

unsigned width_of(const Builder& builder, llvm::Type* type) {
  return static_cast<unsigned>(std::min<std::uint64_t>(layout_of(builder).getTypeSizeInBits(type), kWidestMarked));
}

bool fits_a_mark(const Builder& builder, llvm::Type* type) {
  return !type->isAggregateType() && !type->isScalableTy() && (type->isPointerTy() || !type->isPtrOrPtrVectorTy()) &&
         layout_of(builder).getTypeSizeInBits(type) <= kWidestMarked;
}

// Two floats of a structure travel as a vector. Null unless the instruction takes or sets a known lane.
llvm::Value* lane_by_shifts(Builder& builder, llvm::Instruction& access) {
  if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(access)) return nullptr;
  llvm::Type* const vector = access.getOperand(0)->getType();
  const auto* index = llvm::dyn_cast<llvm::ConstantInt>(access.getOperand(access.getNumOperands() - 1));
  if (index == nullptr || !fits_a_mark(builder, vector)) return nullptr;
  const unsigned width = width_of(builder, vector);
  const unsigned lane = vector->getScalarSizeInBits();
  if (index->getValue().uge(width / lane)) return nullptr;
  const auto first = static_cast<unsigned>(index->getZExtValue()) * lane;
  llvm::Value* const whole = llvm::isa<llvm::UndefValue>(access.getOperand(0))
                                 ? builder.getIntN(width, 0)
                                 : builder.CreateBitCast(access.getOperand(0), builder.getIntNTy(width));
  if (llvm::isa<llvm::ExtractElementInst>(access))
    return builder.CreateBitCast(builder.CreateTrunc(builder.CreateLShr(whole, first), builder.getIntNTy(lane)),
                                 access.getType());
  llvm::Value* const part =
      builder.CreateZExt(builder.CreateBitCast(access.getOperand(1), builder.getIntNTy(lane)), whole->getType());
  llvm::Value* const rest = builder.CreateAnd(whole, ~llvm::APInt::getBitsSet(width, first, first + lane));
  return builder.CreateBitCast(builder.CreateOr(rest, builder.CreateShl(part, first)), vector);
}

llvm::Value* difference_of_times(Builder& builder, llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration() || callee->getName() != "difftime" || call->arg_size() != 2)
    return nullptr;
  return builder.CreateSIToFP(builder.CreateSub(call->getArgOperand(0), call->getArgOperand(1)), call->getType());
}

// A count of bits is opaque, and this keeps it within the bounds of the histogram that it often indexes.
void bound_bit_count(llvm::Instruction& instruction) {
  auto* const count = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  constexpr std::array kCounts = {llvm::Intrinsic::ctlz, llvm::Intrinsic::cttz, llvm::Intrinsic::ctpop};
  if (count == nullptr || !llvm::is_contained(kCounts, count->getIntrinsicID()) || !count->getType()->isIntegerTy())
    return;
  const bool is_never_zero =
      count->arg_size() == 2 && !llvm::cast<llvm::Constant>(count->getArgOperand(1))->isNullValue();
  llvm::Value* const most =
      llvm::ConstantInt::get(count->getType(), count->getType()->getIntegerBitWidth() - (is_never_zero ? 1 : 0));
  llvm::Value* const bounded = Builder(count->getNextNode()).CreateBinaryIntrinsic(llvm::Intrinsic::umin, count, most);
  count->replaceUsesWithIf(bounded, [&](const llvm::Use& use) { return use.getUser() != bounded; });
}

struct Operand {
  llvm::Value* value;
  llvm::Value* mark;
};

llvm::Value* operate(Builder& builder, MarkOp op, unsigned width, Operand first, Operand second) {
  const auto halves = [&](llvm::Value* value) {
    return to_halves(builder, fits_a_mark(builder, value->getType()) ? value : builder.getInt64(0));
  };
  const unsigned operand_width = width_of(builder, first.value->getType());
  llvm::Value* form = builder.getInt32(static_cast<unsigned>(op) | width << 8U | operand_width << 16U);
  const auto [first_low, first_high] = halves(first.value);
  const auto [second_low, second_high] = halves(second.value);
  llvm::SmallVector<llvm::Value*> arguments{form, first.mark, second.mark, first_low, second_low};
  const bool is_wide = std::max(operand_width, width_of(builder, second.value->getType())) > 64;
  if (is_wide) arguments.append({first_high, second_high});
  return call_hook(builder, is_wide ? "operate_wide" : "operate", Suspends::kNo, builder.getInt32Ty(), arguments);
}

}  // namespace

llvm::SmallVector<Scalar, 1> scalars_of(llvm::Type* type, const llvm::DataLayout& layout) {
  llvm::SmallVector<Scalar, 1> scalars;
  add_scalars({type, {}, 0}, layout, scalars);
  return scalars;
}

bool is_table_entry(const llvm::Value& address) {
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&address);
  const auto* table = step != nullptr ? llvm::dyn_cast<llvm::GlobalVariable>(step->getPointerOperand()) : nullptr;
  return table != nullptr && table->isConstant() && table->hasDefinitiveInitializer() && !table->hasSection() &&
         !step->hasAllConstantIndices() && llvm::all_of(step->users(), [](const llvm::User* user) {
           return llvm::isa<llvm::LoadInst>(user) && user->getType()->isIntegerTy();
         });
}

bool is_operation(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst>(instruction)) return is_table_entry(*instruction.getOperand(0));
  if (instruction.getType()->isVoidTy() || instruction.getType()->isPtrOrPtrVectorTy()) return false;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return (call->isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)) && !call->isTerminator();
  if (llvm::isa<llvm::SelectInst>(instruction)) return instruction.getOperand(0)->getType()->isVectorTy();
  return !llvm::isa<llvm::BitCastInst>(instruction) &&
         llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
}

llvm::SmallVector<llvm::Value*, 2> operands_of_operation(llvm::Instruction& operation) {
  if (llvm::isa<llvm::LoadInst>(operation))
    return llvm::SmallVector<llvm::Value*, 2>(llvm::cast<llvm::GetElementPtrInst>(operation.getOperand(0))->indices());
  auto* const call = llvm::dyn_cast<llvm::CallBase>(&operation);
  llvm::SmallVector<llvm::Value*, 2> values;
  for (llvm::Value* operand : call != nullptr ? call->args() : operation.operands()) {
    if (operand->getType()->isSized() && !operand->getType()->isScalableTy()) values.push_back(operand);
  }
  return values;
}

llvm::Value* call_operate(Builder& builder, llvm::Instruction& operation, unsigned scalar,
                          llvm::ArrayRef<llvm::Value*> marks) {
  llvm::SmallVector<Operand, 2> operands;
  for (const auto& [value, mark] : llvm::zip(operands_of_operation(operation), marks))
    operands.push_back({value, mark});
  llvm::Type* const type = scalars_of(operation.getType(), layout_of(builder))[scalar].type;
  MarkOp op = op_of_opcode(operation.getOpcode());
  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&operation); checked != nullptr && scalar == 0)
    op = op_of_opcode(checked->getBinaryOp());
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&operation)) {
    op = listed_op(std::to_array<std::pair<unsigned, MarkOp>>({{llvm::Intrinsic::smin, MarkOp::kSMin},
                                                               {llvm::Intrinsic::smax, MarkOp::kSMax},
                                                               {llvm::Intrinsic::umin, MarkOp::kUMin},
                                                               {llvm::Intrinsic::umax, MarkOp::kUMax}}),
                   extreme->getIntrinsicID());
  }
  if (const auto* test = llvm::dyn_cast<llvm::CmpInst>(&operation)) {
    op = op_of_predicate(test->getPredicate());
    if (op == MarkOp::kOpaque) {
      op = op_of_predicate(test->getSwappedPredicate());
      std::swap(operands[0], operands[1]);
    }
  }
  const auto is_plain = [&](llvm::Type* each) { return !each->isVectorTy() && fits_a_mark(builder, each); };
  if (!is_plain(type) || !is_plain(operands[0].value->getType())) op = MarkOp::kOpaque;

  const Operand none{builder.getInt64(0), builder.getInt32(kUnmarked)};
  llvm::Value* mark =
      operate(builder, op, width_of(builder, type), operands[0], operands.size() > 1 ? operands[1] : none);
  for (const Operand& further : llvm::drop_begin(operands, std::min<std::size_t>(operands.size(), 2)))
    mark = operate(builder, MarkOp::kOpaque, width_of(builder, type), further, {none.value, mark});
  return mark;
}

llvm::Value* low_bits(Builder& builder, llvm::Value* value) {
  return fits_a_mark(builder, value->getType()) ? to_halves(builder, value)[0] : builder.getInt64(0);
}

// Whether a machine rounds a multiply-add once or twice is its own choice. A choice of two constants needs no branch.
void simplify_for_marks(llvm::Function& function) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    bound_bit_count(*instruction);
    Builder builder(instruction);
    std::array<llvm::Value*, 3> parts{};
    llvm::ConstantInt* if_true = nullptr;
    llvm::ConstantInt* if_false = nullptr;
    if (match(instruction,
              m_Intrinsic<llvm::Intrinsic::fmuladd>(m_Value(parts[0]), m_Value(parts[1]), m_Value(parts[2])))) {
      instruction->replaceAllUsesWith(builder.CreateFAdd(builder.CreateFMul(parts[0], parts[1]), parts[2]));
    } else if (match(instruction, m_Select(m_Value(parts[0]), m_ConstantInt(if_true), m_ConstantInt(if_false)))) {
      llvm::Value* const all_or_none = builder.CreateSExt(parts[0], if_true->getType());
      instruction->replaceAllUsesWith(
          builder.CreateXor(builder.CreateAnd(all_or_none, builder.CreateXor(if_true, if_false)), if_false));
    } else if (llvm::Value* difference = difference_of_times(builder, *instruction)) {
      instruction->replaceAllUsesWith(difference);
    } else if (llvm::Value* same = lane_by_shifts(builder, *instruction)) {
      instruction->replaceAllUsesWith(same);
    } else {
      continue;
    }
    instruction->eraseFromParent();
  }
}

}  // namespace fencepost::checker
