// Hands each value's mark to the runtime where the value is stored, leaves its function or decides something.
#include <llvm/IR/IntrinsicInst.h>

#include "models/checker/instrument/steps.hpp"
#include "models/checker/instrument/uninitialised.hpp"
#include "models/checker/instrument/value_marks.hpp"

namespace fencepost::checker {
namespace {

void tell(Builder& builder, llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> arguments) {
  call_hook(builder, hook, Suspends::kNo, builder.getVoidTy(), arguments);
}

// A copy announces its own write, after it has seen the marks of a source that it may overlap.
void drop_announced_write(llvm::MemTransferInst& copy) {
  auto* const call = llvm::dyn_cast_or_null<llvm::CallInst>(copy.getPrevNode());
  if (call == nullptr || !hook_suspends(*call) || call->arg_empty() || call->getArgOperand(0) != copy.getRawDest())
    return;
  llvm::StringRef size = call->getCalledFunction()->getName();
  const auto* const length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (!size.consume_front("__fencepost_write")) return;
  if (size.empty() ? call->getArgOperand(1) == copy.getLength()
                   : length != nullptr && size == std::to_string(length->getZExtValue())) {
    call->eraseFromParent();
  }
}

bool is_only_followed(const llvm::Value& pointer) {
  return llvm::all_of(pointer.uses(), [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr) return !exchanges_marks(*call) || call->isCallee(&use);
    return llvm::isa<llvm::GetElementPtrInst, llvm::LoadInst, llvm::ICmpInst>(use.getUser()) ||
           (llvm::isa<llvm::StoreInst>(use.getUser()) && use.getOperandNo() == 1);
  });
}

class MarkUses {
 public:
  explicit MarkUses(llvm::Function& function)
      : function_(function),
        layout_(function.getParent()->getDataLayout()),
        instructions_(instructions_of(function)),
        marks_(function) {}

  void run() {
    for (llvm::Instruction* instruction : instructions_) {
      if (!uses_another_address_space(*instruction)) visit(*instruction);
    }
    describe_arguments(marks_.finish());
    // Until now each operand had to be the program's own, which has the mark.
    for (const auto& [use, value] : settled_) use->set(value);
    for (llvm::Instruction* instruction : instructions_) supply_fill(*instruction);
  }

 private:
  void visit(llvm::Instruction& instruction) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return visit_store(*store);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return visit_load(*load);
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return visit_call(*call);
    if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) return visit_return(*exit);
    if (instruction.isIntDivRem()) return settle(instruction.getOperandUse(1), Purpose::kDivisor);
    if (llvm::isa<llvm::IntToPtrInst>(instruction)) return settle(instruction.getOperandUse(0), Purpose::kPointer);
    if (llvm::isa<llvm::BranchInst, llvm::SelectInst>(instruction))
      return settle(instruction.getOperandUse(0), Purpose::kBranch);
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AllocaInst, llvm::SwitchInst>(instruction)) {
      const Purpose purpose = is_table_entry(instruction) ? Purpose::kTableIndex : Purpose::kNumber;
      for (llvm::Use& operand : instruction.operands()) settle(operand, purpose);
    }
  }

  void settle(llvm::Use& use, Purpose purpose) {
    auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
    llvm::Type* const type = use->getType();
    const bool is_number = type->isIntegerTy() && type->getIntegerBitWidth() <= 64;
    llvm::Value* settled = nullptr;
    // A select of vectors decides nothing. Any other use of a wide value makes the runtime give up.
    if (llvm::isa<llvm::SelectInst>(user) && !is_number) return;
    llvm::BasicBlock* const asked = marks_.if_marked(use, 0, user, [&](Builder& builder, llvm::Value* mark) {
      settled = call_hook(builder, "settle", Suspends::kNo, builder.getInt64Ty(),
                          {mark, low_bits(builder, use), builder.getInt32(is_number ? type->getIntegerBitWidth() : 0),
                           builder.getInt32(static_cast<std::uint32_t>(purpose))});
      if (is_number) settled = builder.CreateTrunc(settled, type);
    });
    if (asked == nullptr || !is_number) return;
    llvm::PHINode* const either = Builder(&user).CreatePHI(type, 2);
    either->addIncoming(use, asked->getSinglePredecessor());
    either->addIncoming(settled, asked);
    settled_.emplace_back(&use, either);
    if (llvm::isa<llvm::SelectInst>(user)) follow_select(user, either);
  }

  // The selects of its marks must go the same way.
  void follow_select(llvm::Instruction& choice, llvm::Value* condition) {
    for (unsigned scalar = 0; scalar < scalars_of(choice.getType(), layout_).size(); ++scalar) {
      if (auto* mark = llvm::dyn_cast<llvm::SelectInst>(marks_.of(&choice, scalar))) mark->setCondition(condition);
    }
  }

  void visit_store(llvm::StoreInst& store) {
    for (const auto& [index, scalar] : llvm::enumerate(scalars_of(store.getValueOperand()->getType(), layout_))) {
      llvm::Value* const mark = marks_.of(store.getValueOperand(), static_cast<unsigned>(index));
      Builder builder(store.getNextNode());
      builder.SetCurrentDebugLocation(store.getDebugLoc());
      tell(builder, "store_mark",
           {scalar.address(builder, store.getPointerOperand()), scalar.size(builder),
            scalar.type->isPointerTy() ? builder.getInt32(kOfPointer) : mark});
    }
  }

  void visit_load(llvm::LoadInst& load) {
    if (is_uninitialised_source(load.getPointerOperand()) || is_only_followed(load)) return;
    Builder builder(&load);
    for (const Scalar& scalar : scalars_of(load.getType(), layout_)) {
      if (!scalar.can_be_marked()) tell(builder, "load_pointer", {scalar.address(builder, load.getPointerOperand())});
    }
  }

  void visit_range(llvm::MemIntrinsic& range) {
    Builder builder(&range);
    llvm::Value* const length = builder.CreateZExt(range.getLength(), builder.getInt64Ty());
    auto* const copy = llvm::dyn_cast<llvm::MemTransferInst>(&range);
    llvm::SmallVector<llvm::Value*> arguments{range.getRawDest(), length};
    llvm::StringRef hook = "write_uninitialised";
    if (copy == nullptr) {
      hook = "store_mark";
      arguments.push_back(builder.getInt32(kUnmarked));
    } else if (!is_uninitialised_source(copy->getRawSource())) {
      hook = "copy_marks";
      arguments.insert(arguments.begin() + 1, copy->getRawSource());
      arguments.push_back(builder.getInt32(llvm::isa<llvm::MemMoveInst>(copy) ? 1 : 0));
    }
    settle_arguments(*call_hook(builder, hook, Suspends::kNo, builder.getVoidTy(), arguments));
    settle_arguments(range);
  }

  void settle_arguments(llvm::CallBase& call) {
    for (llvm::Use& argument : call.args()) settle(argument, Purpose::kNumber);
  }

  void visit_call(llvm::CallBase& call) {
    if (auto* range = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) return visit_range(*range);
    if (!exchanges_marks(call)) {
      if (hook_suspends(call)) settle_arguments(call);
      return;
    }
    const llvm::Function* callee = call.getCalledFunction();
    const bool is_of_library = callee != nullptr && callee->isDeclaration() && callee->getName().starts_with("_ZSt");
    unsigned slot = 0;
    for (llvm::Use& argument : call.args()) {
      if (llvm::Type* copied = call.getParamByValType(argument.getOperandNo())) {
        Builder builder(&call);
        tell(builder, "pass_bytes",
             {call.getCalledOperand(), builder.getInt32(slot), argument,
              builder.getInt64(layout_.getTypeAllocSize(copied))});
      }
      // The library's own code branches on a bool, as that of a tree does on the side of a new node.
      if (argument->getType()->isIntegerTy(1) && is_of_library) {
        settle(argument, Purpose::kBranch);
        ++slot;
        continue;
      }
      slot = hand_over("pass_mark", call, argument, slot, [&](Builder&) { return call.getCalledOperand(); });
    }
  }

  void visit_return(llvm::ReturnInst& exit) {
    if (exit.getReturnValue() == nullptr || exit.getParent()->getTerminatingMustTailCall() != nullptr) return;
    hand_over("return_mark", exit, exit.getReturnValue(), 0, [](Builder& builder) {
      return builder.CreateIntrinsic(builder.getPtrTy(), llvm::Intrinsic::returnaddress, {builder.getInt32(0)});
    });
  }

  // Returns the next slot.
  unsigned hand_over(llvm::StringRef hook, llvm::Instruction& user, llvm::Value* value, unsigned slot,
                     llvm::function_ref<llvm::Value*(Builder&)> receiver) {
    for (unsigned index = 0; index < scalars_of(value->getType(), layout_).size(); ++index, ++slot) {
      marks_.if_marked(value, index, user, [&](Builder& builder, llvm::Value* mark) {
        tell(builder, hook, {receiver(builder), builder.getInt32(slot), mark});
      });
    }
    return slot;
  }

  void describe_arguments(std::uint32_t taken) {
    std::uint32_t all = 0;
    unsigned slot = 0;
    for (llvm::Argument& argument : function_.args()) {
      if (argument.hasByValAttr() && slot < MarkSlots{}.arguments.size()) {
        taken |= 1U << slot;
        Builder builder(after_beginning_of(argument));
        tell(builder, "take_bytes",
             {builder.getInt32(slot), &argument,
              builder.getInt64(layout_.getTypeAllocSize(argument.getParamByValType()))});
      }
      for (std::size_t left = scalars_of(argument.getType(), layout_).size(); left > 0; --left, ++slot)
        all |= slot < MarkSlots{}.arguments.size() ? 1U << slot : 0;
    }
    const std::array words{FunctionPrefix::kSignature, taken | std::uint64_t{all & ~taken} << 32U};
    function_.setPrefixData(llvm::ConstantDataArray::get(function_.getContext(), words));
  }

  static llvm::Instruction* after_beginning_of(llvm::Argument& variable) {
    const auto begins = [](const llvm::User* user) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      return call != nullptr && call->getCalledOperand()->getName() == "__fencepost_begin_variable";
    };
    return llvm::cast<llvm::Instruction>(*llvm::find_if(variable.users(), begins))->getNextNode();
  }

  static void supply_fill(llvm::Instruction& instruction) {
    auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    auto* const copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
    if (load != nullptr && is_uninitialised_source(load->getPointerOperand())) {
      load->replaceAllUsesWith(fill_of(*load));
    } else if (copy != nullptr && is_uninitialised_source(copy->getRawSource())) {
      Builder builder(copy);
      builder.CreateMemSet(copy->getRawDest(), builder.getInt8(kStackFill), copy->getLength(), copy->getDestAlign());
    } else {
      return;
    }
    instruction.eraseFromParent();
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  std::vector<llvm::Instruction*> instructions_;
  ValueMarks marks_;
  std::vector<std::pair<llvm::Use*, llvm::Value*>> settled_;
};

}  // namespace

void carry_marks(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction)) drop_announced_write(*copy);
  }
  MarkUses(function).run();
}

}  // namespace fencepost::checker
