#include "models/checker/instrument/value_marks.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "models/checker/instrument/steps.hpp"
#include "models/checker/instrument/uninitialised.hpp"

namespace fencepost::checker {
namespace {

bool holds_a_number(llvm::Type* type, const llvm::DataLayout& layout) {
  return llvm::any_of(scalars_of(type, layout), [](const Scalar& scalar) { return scalar.can_be_marked(); });
}

// Arithmetic on a fill gives a pointer that faults if it is used.
bool could_be_a_fill(const llvm::Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == 0 &&
         !llvm::isa<llvm::Constant, llvm::AllocaInst, llvm::GetElementPtrInst, llvm::IntrinsicInst>(value);
}

bool is_source_of_marks(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst>(instruction)) return !uses_another_address_space(instruction);
  if (llvm::isa<llvm::ICmpInst, llvm::PtrToIntInst>(instruction))
    return llvm::any_of(instruction.operands(), could_be_a_fill);
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && exchanges_marks(*call) && !call->isMustTailCall();
}

// The comparison in a CAS is the runtime's business.
bool passes_marks_on(const llvm::Use& use) {
  const auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
  if (is_operation(user)) return !user.hasMetadata(kUnannounced);
  if (llvm::isa<llvm::SelectInst>(user)) return use.getOperandNo() != 0;
  return llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::FreezeInst, llvm::ExtractValueInst, llvm::InsertValueInst>(
      user);
}

llvm::Instruction* for_marks(llvm::Instruction* instruction) {
  instruction->setMetadata(kForMarks, llvm::MDNode::get(instruction->getContext(), {}));
  return instruction;
}

// Moves the builder to code that runs only if `any` is not zero.
void enter_if_marked(Builder& builder, llvm::Value* any) {
  llvm::Instruction* const next = &*builder.GetInsertPoint();
  llvm::BasicBlock* const before = next->getParent();
  const llvm::DebugLoc place = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(any), next, false));
  builder.SetCurrentDebugLocation(place);
  for_marks(before->getTerminator());
}

llvm::Instruction* place_after(llvm::Instruction& definition) {
  if (!definition.isTerminator()) return &**definition.getInsertionPointAfterDef();
  // The result of an invoke exists only on the edge that it returns by.
  return &*llvm::SplitEdge(definition.getParent(), definition.getSuccessor(0))->getFirstInsertionPt();
}

}  // namespace

bool exchanges_marks(const llvm::CallBase& call) {
  if (call.isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)) return false;
  return hook_suspends(call) != Suspends::kNo || call.getCalledFunction()->getName() == "__fencepost_wait_looks";
}

ValueMarks::ValueMarks(llvm::Function& function)
    : function_(function),
      layout_(function.getParent()->getDataLayout()),
      none_(Builder(function.getContext()).getInt32(kUnmarked)) {
  find_markable();
  // An operand that were needed after a call would become part of the thread's state there.
  for (llvm::BasicBlock& block : function) {
    llvm::SmallDenseSet<const llvm::Value*> since_call;
    for (llvm::Instruction& instruction : block) {
      for (const llvm::Value* operand : instruction.operands()) {
        if (since_call.contains(operand)) folded_.insert(operand);
      }
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && exchanges_marks(*call)) since_call.clear();
      if (is_operation(instruction) && instruction.hasOneUse() && may_be_marked(&instruction))
        since_call.insert(&instruction);
    }
  }
  // Each result's slots must be cleared, whether or not anything asks for them.
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!llvm::isa<llvm::CallBase>(instruction) || is_operation(*instruction) || !may_be_marked(instruction)) continue;
    Builder builder(place_after(*instruction));
    for (const auto& [index, scalar] : llvm::enumerate(scalars_of(instruction->getType(), layout_))) {
      const bool has_slot = scalar.can_be_marked() && index < MarkSlots{}.results.size();
      marks_[{instruction, index}] =
          has_slot ? take_slot(builder, offsetof(MarkSlots, results) + index * sizeof(Mark)) : none_;
    }
  }
}

void ValueMarks::find_markable() {
  std::vector<llvm::Value*> open;
  for (llvm::Argument& argument : function_.args()) open.push_back(&argument);
  for (llvm::Instruction& instruction : llvm::instructions(function_)) {
    if (is_source_of_marks(instruction) && (!is_operation(instruction) || !instruction.hasMetadata(kUnannounced)))
      open.push_back(&instruction);
  }
  while (!open.empty()) {
    llvm::Value* const value = open.back();
    open.pop_back();
    if (!holds_a_number(value->getType(), layout_) || !markable_.insert(value).second) continue;
    for (const llvm::Use& use : value->uses()) {
      if (passes_marks_on(use)) open.push_back(use.getUser());
    }
  }
}

llvm::Value* ValueMarks::take_slot(Builder& builder, std::size_t offset) {
  llvm::Module& module = *function_.getParent();
  llvm::Type* const type = llvm::ArrayType::get(builder.getInt32Ty(), sizeof(MarkSlots) / sizeof(Mark));
  auto* const slots = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(kMarkSlotsSymbol, type));
  slots->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
  llvm::Value* const slot = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), slots, offset);
  llvm::Value* const mark = for_marks(builder.CreateLoad(builder.getInt32Ty(), slot));
  for_marks(builder.CreateStore(none_, slot));
  return mark;
}

llvm::Value* ValueMarks::of(llvm::Value* value, unsigned scalar) {
  if (!may_be_marked(value)) return none_;
  if (llvm::Value* known = marks_.lookup({value, scalar})) return known;
  llvm::Value* const mark =
      scalars_of(value->getType(), layout_)[scalar].can_be_marked() ? compute(value, scalar) : none_;
  return marks_[{value, scalar}] = mark;
}

llvm::Value* ValueMarks::compute(llvm::Value* value, unsigned scalar) {
  if (auto* argument = llvm::dyn_cast<llvm::Argument>(value)) return of_argument(*argument, scalar);
  auto& instruction = *llvm::cast<llvm::Instruction>(value);
  if (is_operation(instruction)) return of_operation(instruction, scalar);
  if (llvm::isa<llvm::ExtractValueInst, llvm::InsertValueInst>(value)) return of_member(instruction, scalar);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
    llvm::PHINode* const mark = Builder(phi).CreatePHI(none_->getType(), phi->getNumIncomingValues());
    for (llvm::BasicBlock* before : phi->blocks()) mark->addIncoming(none_, before);
    open_phis_.emplace_back(phi, scalar);
    return mark;
  }
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(value)) {
    llvm::Value* const if_true = of(choice->getTrueValue(), scalar);
    llvm::Value* const if_false = of(choice->getFalseValue(), scalar);
    llvm::Instruction* const mark = llvm::SelectInst::Create(choice->getCondition(), if_true, if_false);
    return Builder(choice->getNextNode()).Insert(mark);
  }
  auto* const load = llvm::dyn_cast<llvm::LoadInst>(value);
  if (load == nullptr) return of(instruction.getOperand(0), scalar);
  Builder builder(load);
  if (is_uninitialised_source(load->getPointerOperand())) return builder.getInt32(kUninitialised);
  const Scalar part = scalars_of(load->getType(), layout_)[scalar];
  return call_hook(builder, "load_mark", Suspends::kNo, none_->getType(),
                   {part.address(builder, load->getPointerOperand()), part.size(builder)});
}

llvm::Value* ValueMarks::of_argument(llvm::Argument& argument, unsigned scalar) {
  std::size_t index = scalar;
  for (const llvm::Argument& earlier : llvm::make_range(function_.arg_begin(), &argument))
    index += scalars_of(earlier.getType(), layout_).size();
  if (index >= MarkSlots{}.arguments.size()) return none_;
  taken_ |= 1U << index;
  Builder builder(&function_.getEntryBlock(), function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return take_slot(builder, offsetof(MarkSlots, arguments) + index * sizeof(Mark));
}

llvm::Value* ValueMarks::of_member(llvm::Instruction& access, unsigned scalar) {
  auto* const insertion = llvm::dyn_cast<llvm::InsertValueInst>(&access);
  const llvm::ArrayRef<unsigned> path =
      insertion != nullptr ? insertion->getIndices() : llvm::cast<llvm::ExtractValueInst>(access).getIndices();
  const auto all = scalars_of(access.getOperand(0)->getType(), layout_);
  const auto is_on_path = [&](const Scalar& each) {
    return llvm::ArrayRef(each.indices).take_front(path.size()) == path;
  };
  const auto first = static_cast<unsigned>(llvm::find_if(all, is_on_path) - all.begin());
  if (insertion == nullptr) return of(access.getOperand(0), first + scalar);
  return is_on_path(all[scalar]) ? of(access.getOperand(1), scalar - first) : of(access.getOperand(0), scalar);
}

// Not zero if the value could have a mark. Both fills are below this as signed numbers, and few pointers are.
llvm::Value* ValueMarks::any_in(Builder& builder, llvm::Value* value, unsigned scalar) {
  constexpr std::uint64_t kAboveFills = std::uint64_t{kHeapFill + 1} << 56U;
  if (could_be_a_fill(value)) {
    llvm::Value* const number = builder.CreatePtrToInt(value, builder.getInt64Ty());
    return builder.CreateZExt(builder.CreateICmpSLT(number, builder.getInt64(kAboveFills)), none_->getType());
  }
  if (folded_.contains(value)) return any_in_operands(builder, *llvm::cast<llvm::Instruction>(value));
  // That may split the builder's block.
  llvm::Instruction* const place = &*builder.GetInsertPoint();
  llvm::Value* const mark = of(value, scalar);
  builder.SetInsertPoint(place);
  return mark;
}

llvm::Value* ValueMarks::any_in_operands(Builder& builder, llvm::Instruction& operation) {
  llvm::Value* any = none_;
  for (llvm::Value* operand : operands_of_operation(operation)) {
    llvm::Value* const more = any_in(builder, operand, 0);
    if (more != none_) any = any == none_ ? more : builder.CreateOr(any, more);
  }
  return any;
}

llvm::Value* ValueMarks::build(Builder& builder, llvm::Value* value, unsigned scalar) {
  if (could_be_a_fill(value)) return builder.getInt32(kOfPointer);
  return folded_.contains(value) ? build_operation(builder, *llvm::cast<llvm::Instruction>(value), scalar)
                                 : of(value, scalar);
}

llvm::Value* ValueMarks::build_operation(Builder& builder, llvm::Instruction& operation, unsigned scalar) {
  llvm::SmallVector<llvm::Value*, 2> marks;
  for (llvm::Value* operand : operands_of_operation(operation)) marks.push_back(build(builder, operand, 0));
  return call_operate(builder, operation, scalar, marks);
}

llvm::Value* ValueMarks::of_operation(llvm::Instruction& operation, unsigned scalar) {
  llvm::Instruction* const next = place_after(operation);
  Builder builder(next);
  llvm::Value* const any = any_in_operands(builder, operation);
  if (any == none_) return none_;
  llvm::BasicBlock* const before = next->getParent();
  enter_if_marked(builder, any);
  llvm::Value* const built = build_operation(builder, operation, scalar);
  llvm::PHINode* const mark = Builder(&next->getParent()->front()).CreatePHI(none_->getType(), 2);
  mark->addIncoming(none_, before);
  mark->addIncoming(built, builder.GetInsertBlock());
  return mark;
}

llvm::BasicBlock* ValueMarks::if_marked(llvm::Value* value, unsigned scalar, llvm::Instruction& user,
                                        llvm::function_ref<void(Builder&, llvm::Value*)> body) {
  if (!may_be_marked(value)) return nullptr;
  Builder builder(&user);
  llvm::Value* const any = any_in(builder, value, scalar);
  if (any == none_) return nullptr;
  enter_if_marked(builder, any);
  body(builder, build(builder, value, scalar));
  return builder.GetInsertBlock();
}

std::uint32_t ValueMarks::finish() {
  while (!open_phis_.empty()) {
    const auto [phi, scalar] = open_phis_.back();
    open_phis_.pop_back();
    for (unsigned index = 0; index < phi->getNumIncomingValues(); ++index) {
      llvm::Value* const incoming = of(phi->getIncomingValue(index), scalar);
      llvm::cast<llvm::PHINode>(marks_.lookup({phi, scalar}))->setIncomingValue(index, incoming);
    }
  }
  return taken_;
}

}  // namespace fencepost::checker
