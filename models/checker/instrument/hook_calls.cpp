#include "models/checker/instrument/hook_calls.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include <bit>

namespace fencepost::checker {
namespace {

constexpr llvm::StringRef kHookAttribute = "fencepost-hook";

llvm::Value* from_halves(Builder& builder, llvm::Value* halves, llvm::Type* type) {
  const auto bits = static_cast<unsigned>(layout_of(builder).getTypeSizeInBits(type));
  llvm::Value* value = builder.CreateZExtOrTrunc(builder.CreateExtractValue(halves, 0), builder.getIntNTy(bits));
  if (bits > 64) {
    llvm::Value* high = builder.CreateZExt(builder.CreateExtractValue(halves, 1), value->getType());
    value = builder.CreateOr(value, builder.CreateShl(high, 64));
  }
  return builder.CreateBitOrPointerCast(value, type);
}

}  // namespace

llvm::CallInst* call_hook(Builder& builder, const llvm::Twine& name, Suspends suspends, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::FunctionCallee hook = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("__fencepost_" + name).str(), llvm::FunctionType::get(result, parameters, false));
  auto& function = *llvm::cast<llvm::Function>(hook.getCallee());
  if (!function.hasFnAttribute(kHookAttribute)) {
    function.addFnAttr(kHookAttribute, suspends == Suspends::kYes ? "suspends" : "returns");
    function.setDoesNotThrow();
    function.addFnAttr(llvm::Attribute::NonLazyBind);
  }
  return builder.CreateCall(hook, arguments);
}

std::optional<Suspends> hook_suspends(const llvm::CallBase& call) {
  const llvm::Function* function = call.getCalledFunction();
  if (function == nullptr || !function->hasFnAttribute(kHookAttribute)) return std::nullopt;
  return function->getFnAttribute(kHookAttribute).getValueAsString() == "suspends" ? Suspends::kYes : Suspends::kNo;
}

std::array<llvm::Value*, 2> to_halves(Builder& builder, llvm::Value* value) {
  const auto bits = static_cast<unsigned>(layout_of(builder).getTypeSizeInBits(value->getType()));
  llvm::Value* number = builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits));
  llvm::Type* half = builder.getInt64Ty();
  return {builder.CreateZExtOrTrunc(number, half),
          bits > 64 ? builder.CreateTrunc(builder.CreateLShr(number, 64), half) : builder.getInt64(0)};
}

llvm::Value* call_access_hook(Builder& builder, const llvm::Twine& name, llvm::Type* result, llvm::Value* address,
                              AtomicForm form, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallVector<llvm::Value*> arguments{address, builder.getInt64(std::bit_cast<std::uint64_t>(form))};
  for (llvm::Value* operand : operands) llvm::append_range(arguments, to_halves(builder, operand));
  if (result->isVoidTy()) return call_hook(builder, name, Suspends::kYes, result, arguments);
  llvm::Type* halves = llvm::StructType::get(builder.getInt64Ty(), builder.getInt64Ty());
  return from_halves(builder, call_hook(builder, name, Suspends::kYes, halves, arguments), result);
}

void call_unmodelled(Builder& builder, const llvm::Twine& what) {
  call_hook(builder, "unmodelled", Suspends::kNo, builder.getVoidTy(), {builder.CreateGlobalString(what.str())});
}

void replace_call(llvm::CallBase& call, llvm::Value* result) {
  if (result != nullptr) call.replaceAllUsesWith(result);
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  (invoke != nullptr ? llvm::changeToCall(invoke) : &call)->eraseFromParent();
}

std::vector<llvm::Instruction*> instructions_of(llvm::Function& function) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Instruction& instruction : llvm::instructions(function)) all.push_back(&instruction);
  return all;
}

}  // namespace fencepost::checker
