// Calls in the standard library's headers that would make a correct program inconclusive, or look racy; and the
// preconditions of its mutexes.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

// Each wait on a condition_variable_any counts a shared_ptr to its inner mutex up and down, which would keep a loop
// round it from ever being idle. The count only frees the mutex, so here that is never freed.
void stop_counting_references(llvm::Function& function, Builder& builder) {
  for (const auto& [call, callee] : library_calls_in(function)) {
    if (!callee.scope.ends_with("shared_ptr") || !callee.scope_arguments.contains("::mutex")) continue;
    const bool copies = callee.function == callee.scope && call->getCalledFunction()->getName().contains("ERKS");
    if (!copies && !callee.function.starts_with("~")) continue;
    builder.SetInsertPoint(call);
    const llvm::Align word(sizeof(void*));
    if (copies) builder.CreateMemCpy(call->getArgOperand(0), word, call->getArgOperand(1), word, 2 * sizeof(void*));
    replace_call(*call, nullptr);
  }
}

// Were a timed wait told the time, each round of a loop round it would hold a new deadline, and none would be idle.
void redirect_clock_readings(llvm::Function& function, const LibraryName& name, Builder& builder) {
  const bool has_length = name.function.ends_with("_for");
  bool begins = has_length;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || !callee->getName().starts_with("_ZNSt") || !callee->getName().ends_with("_clock3nowEv")) {
      continue;
    }
    const std::optional<TimeOrigin> clock = clock_named_in(callee->getName());
    if (!clock) continue;
    builder.SetInsertPoint(call);
    replace_call(*call, call_hook(builder, std::exchange(begins, false) ? "wait_begins" : "wait_looks", Suspends::kNo,
                                  call->getType(), {origin_argument(builder, *clock)}));
  }
  for (llvm::BasicBlock& block : function) {
    if (!has_length || begins || !llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
    builder.SetInsertPoint(block.getTerminator());
    call_hook(builder, "wait_ends", Suspends::kNo, builder.getVoidTy(), {});
  }
}

// Makes the call go to a copy of its callee whose accesses are not announced, and likewise so many levels below.
void call_unannounced_copy(llvm::CallBase& call, int levels) {
  if (call.getCalledFunction() == nullptr) return;
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(call.getCalledFunction(), copies);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  copy->addFnAttr(kUnannounced);
  call.setCalledFunction(copy);
  if (levels == 1) return;
  for (const auto& [inner, name] : library_calls_in(*copy)) call_unannounced_copy(*inner, levels - 1);
}

// libc++ resets a stream's width, and sets its fill character on first use, in its headers. The standard says that
// those do not race on std::cout. On any other stream they follow a sentry, which counts as a write to the stream.
void hide_stream_upkeep(llvm::Function& function) {
  for (const auto& [call, callee] : library_calls_in(function)) {
    const bool is_upkeep = callee.function == "width" ? call->arg_size() == 2 : callee.function == "fill";
    if (is_upkeep && callee.scope.contains("ios")) call_unannounced_copy(*call, 2);
  }
}

// A second lock of a plain mutex needs no check: it is a deadlock.
void announce_standard_lock(llvm::Function& function, const LibraryName& name, Builder& builder) {
  constexpr std::array<llvm::StringRef, 6> kMutexes = {"mutex",        "timed_mutex",     "shared_timed_mutex",
                                                       "shared_mutex", "recursive_mutex", "recursive_timed_mutex"};
  const bool tries = name.function.starts_with("try_lock");
  if (!llvm::is_contained(kMutexes, name.scope) || (!tries && !name.function.starts_with("lock"))) return;
  const bool must_not_hold = name.scope.starts_with("shared") || (tries && !name.scope.starts_with("recursive"));
  builder.SetInsertPointPastAllocas(&function);
  llvm::DISubprogram* source = function.getSubprogram();
  builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), source->getLine(), 0, source));
  call_hook(builder, "standard_lock", Suspends::kNo, builder.getVoidTy(),
            {function.getArg(0), builder.getInt32(must_not_hold ? 1 : 0)});
}

}  // namespace

void mark_unused_results(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    const llvm::Function* callee = call != nullptr && call->use_empty() ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || !callee->isDeclaration() || callee->getName() != "syscall") continue;
    call->setCalledFunction(
        function.getParent()->getOrInsertFunction("__fencepost_syscall_for_effect", call->getFunctionType()));
  }
}

void redirect_library_calls(llvm::Function& function) {
  constexpr std::array<llvm::StringRef, 6> kHeadersOfTimedWaits = {
      "condition_variable", "condition_variable.h", "mutex", "shared_mutex", "future", "atomic_futex.h"};
  const std::optional<LibraryName> name = library_name(function);
  if (!name) return;
  Builder builder(function.getContext());
  announce_standard_lock(function, *name, builder);
  if (name->scope == "condition_variable_any") stop_counting_references(function, builder);
  if (name->function == "__pad_and_output" || name->function == "__put_character_sequence")
    hide_stream_upkeep(function);
  if (llvm::is_contained(kHeadersOfTimedWaits, llvm::sys::path::filename(function.getSubprogram()->getFilename()))) {
    redirect_clock_readings(function, *name, builder);
  }
}

}  // namespace fencepost::checker
