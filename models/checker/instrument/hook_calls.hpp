// Makes calls to the functions of abi/hooks.hpp.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

#include "models/checker/abi/hooks.hpp"

namespace fencepost::checker {

using Builder = llvm::IRBuilder<>;

/// Whether a hook can stop its thread at an event, so that the caller's state must be on record.
enum class Suspends : bool { kNo, kYes };

/// Calls __fencepost_<name>, whose parameters have the types of the arguments.
llvm::CallInst* call_hook(Builder& builder, const llvm::Twine& name, Suspends suspends, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

/// What `call_hook` was told of the function that is called, if that is a hook.
std::optional<Suspends> hook_suspends(const llvm::CallBase& call);

/// The bytes of a scalar or a vector, as the arguments that a parameter of type Halves takes.
std::array<llvm::Value*, 2> to_halves(Builder& builder, llvm::Value* value);

/// Calls a hook that takes an address, a form and any number of Halves. It returns Halves unless `result` is void.
llvm::Value* call_access_hook(Builder& builder, const llvm::Twine& name, llvm::Type* result, llvm::Value* address,
                              AtomicForm form, llvm::ArrayRef<llvm::Value*> operands = {});

/// Makes the search inconclusive if it gets here.
void call_unmodelled(Builder& builder, const llvm::Twine& what);

inline llvm::Value* origin_argument(Builder& builder, TimeOrigin origin) {
  return builder.getInt32(static_cast<std::uint32_t>(origin));
}

inline const llvm::DataLayout& layout_of(const Builder& builder) {
  return builder.GetInsertBlock()->getModule()->getDataLayout();
}

/// Erases a call or an invoke. `result` is null if nothing uses that.
void replace_call(llvm::CallBase& call, llvm::Value* result);

/// The function's instructions as they are now, so that a loop over them may add and erase some.
std::vector<llvm::Instruction*> instructions_of(llvm::Function& function);

}  // namespace fencepost::checker
