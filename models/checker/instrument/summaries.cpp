// The standard library's waits. Their real code spins a counted number of times, reads the clock and shares a table of
// waiters. That would swell the search, and would order more than the standard promises. So each gets a body that
// follows the standard's wording. All else in the headers runs as it ships.
//
// Functions are recognised by their names in the debug information. One that is not recognised keeps its real code,
// which is checked like any other, and at worst leaves the search inconclusive.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

// Empties the function, and gives a builder the place of its first line.
void begin_body(llvm::Function& function, Builder& builder) {
  for (llvm::BasicBlock& block : function) block.dropAllReferences();
  while (!function.empty()) function.begin()->eraseFromParent();
  builder.SetInsertPoint(llvm::BasicBlock::Create(function.getContext(), "", &function));
  llvm::DISubprogram* source = function.getSubprogram();
  builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), source->getLine(), 0, source));
}

void end_body(Builder& builder, llvm::Value* truth = nullptr) {
  if (builder.getCurrentFunctionReturnType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(truth != nullptr ? builder.CreateIsNotNull(truth) : builder.getTrue());
  }
}

// An object of up to 16 bytes is passed in the registers that these parameters stand for. Puts it together in memory.
llvm::Value* reassemble(Builder& builder, llvm::iterator_range<llvm::Argument*> parameters) {
  llvm::Value* object = builder.CreateAlloca(builder.getInt128Ty());
  builder.CreateStore(llvm::Constant::getNullValue(builder.getInt128Ty()), object);
  std::uint64_t index = 0;
  for (llvm::Argument& parameter : parameters) {
    llvm::Value* part =
        parameter.getType()->isIntegerTy(1) ? builder.CreateZExt(&parameter, builder.getInt8Ty()) : &parameter;
    builder.CreateAlignedStore(part, builder.CreateConstGEP1_64(builder.getInt64Ty(), object, index++), llvm::Align(8));
  }
  return object;
}

// wait, notify_one and notify_all of atomic, atomic_flag, atomic_ref and their bases. An atomic smart pointer waits
// through a plain atomic member.
void summarize_atomic(llvm::Function& function, const LibraryName& name, Builder& builder) {
  const bool waits = name.function == "wait";
  if ((!waits && name.function != "notify_one" && name.function != "notify_all") || name.is_on_smart_pointer()) return;
  const std::uint64_t size = waits ? parameter_size(function, 1) : 0;
  if (waits && (size == 0 || function.arg_size() < 3)) return;
  begin_body(function, builder);
  llvm::Value* object = function.getArg(0);
  if (name.scope.contains("atomic_ref")) object = builder.CreateLoad(builder.getPtrTy(), object);
  if (!waits) {
    call_hook(builder, name.function, Suspends::kYes, builder.getVoidTy(), {object});
    return end_body(builder);
  }
  llvm::Argument* order = function.arg_end() - 1;
  llvm::Value* memory = reassemble(builder, {function.arg_begin() + 1, order});
  const auto [low, high] = to_halves(builder, builder.CreateLoad(builder.getInt128Ty(), memory));
  call_hook(builder, "atomic_wait", Suspends::kYes, builder.getVoidTy(),
            {object, builder.getInt64(size), low, high, order});
  end_body(builder);
}

// The duration, or the time since the clock's epoch, that the function's parameter refers to.
llvm::Value* nanoseconds_of(Builder& builder, llvm::Value* time, llvm::StringRef signature) {
  static const llvm::Regex kDuration("duration<([a-z ]+), std::([_a-z0-9]+::)?ratio<([0-9]+)l, ([0-9]+)l>");
  llvm::SmallVector<llvm::StringRef> parts;
  double numerator = 0;
  double denominator = 0;
  if (!kDuration.match(signature, &parts) || parts[3].getAsDouble(numerator) || parts[4].getAsDouble(denominator)) {
    return nullptr;
  }
  llvm::StringRef count_type = parts[1];
  const bool is_unsigned = count_type.consume_front("unsigned ");
  llvm::Value* count = nullptr;
  if (count_type == "double" || count_type == "float") {
    count = builder.CreateLoad(count_type == "float" ? builder.getFloatTy() : builder.getDoubleTy(), time);
    count = builder.CreateFPExt(count, builder.getDoubleTy());
  } else if (count_type == "long" || count_type == "long long" || count_type == "int") {
    count = builder.CreateLoad(builder.getIntNTy(count_type == "int" ? 32 : 64), time);
    count = is_unsigned ? builder.CreateUIToFP(count, builder.getDoubleTy())
                        : builder.CreateSIToFP(count, builder.getDoubleTy());
  } else {
    return nullptr;
  }
  return builder.CreateFMul(count, llvm::ConstantFP::get(builder.getDoubleTy(), 1e9 * numerator / denominator));
}

std::optional<TimeOrigin> clock_named_in(llvm::StringRef name) {
  if (name.contains("steady_clock")) return TimeOrigin::kSteadyClock;
  return name.contains("system_clock") ? std::optional(TimeOrigin::kSystemClock) : std::nullopt;
}

llvm::Value* origin_argument(Builder& builder, TimeOrigin origin) {
  return builder.getInt32(static_cast<std::uint32_t>(origin));
}

// Every library keeps a semaphore's count in its first bytes, where the real constructor puts it.
void summarize_semaphore(llvm::Function& function, const LibraryName& name, Builder& builder) {
  if (name.function != "release" && !name.function.contains("acquire")) return;
  begin_body(function, builder);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  llvm::StringRef hook = name.function;
  if (hook.starts_with("try_acquire_")) {
    const std::string signature = llvm::demangle(function.getName());
    const std::optional<TimeOrigin> origin = hook.ends_with("_for") ? TimeOrigin::kNow : clock_named_in(signature);
    llvm::Value* time = nanoseconds_of(builder, arguments[1], signature);
    if (!origin || time == nullptr) {
      call_unmodelled(builder, "a semaphore's timed wait with an unusual clock or type of count");
      time = llvm::ConstantFP::get(builder.getDoubleTy(), 0);
    }
    hook = "try_acquire_until";
    arguments = {arguments[0], origin_argument(builder, origin.value_or(TimeOrigin::kNow)), time};
  }
  llvm::Type* result = hook.starts_with("try_") ? builder.getInt32Ty() : builder.getVoidTy();
  end_body(builder, call_hook(builder, "semaphore_" + hook, Suspends::kYes, result, arguments));
}

// A function that returns once its predicate holds, as latch and barrier use. They notify correctly, so it can poll.
void summarize_poll(llvm::Function& function, unsigned parameter, bool by_value, Builder& builder) {
  llvm::Function* predicate = call_operator_of(function, parameter);
  if (predicate == nullptr) return;
  const bool in_registers = by_value && parameter_size(function, parameter) <= sizeof(Value);
  begin_body(function, builder);
  llvm::Value* object = function.getArg(parameter);
  if (in_registers) object = reassemble(builder, {function.arg_begin() + parameter, function.arg_end()});
  const auto new_block = [&] { return llvm::BasicBlock::Create(function.getContext(), "", &function); };
  llvm::BasicBlock* test = new_block();
  llvm::BasicBlock* wait = new_block();
  llvm::BasicBlock* done = new_block();
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  builder.CreateCondBr(builder.CreateCall(predicate, {object}), done, wait);
  builder.SetInsertPoint(wait);
  call_hook(builder, "wait_in_library", Suspends::kNo, builder.getVoidTy(), {});
  builder.CreateBr(test);
  builder.SetInsertPoint(done);
  end_body(builder);
}

void replace_call(llvm::CallBase& call, llvm::Value* result) {
  if (result != nullptr) call.replaceAllUsesWith(result);
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  (invoke != nullptr ? llvm::changeToCall(invoke) : &call)->eraseFromParent();
}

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
  bool begins = name.function.ends_with("_for");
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

}  // namespace

void summarize_library(llvm::Function& function) {
  constexpr std::array<llvm::StringRef, 6> kHeadersOfTimedWaits = {
      "condition_variable", "condition_variable.h", "mutex", "shared_mutex", "future", "atomic_futex.h"};
  const std::optional<LibraryName> name = library_name(function);
  if (!name) return;
  Builder builder(function.getContext());
  if (name->scope.starts_with("atomic")) summarize_atomic(function, *name, builder);
  if (name->scope == "counting_semaphore") summarize_semaphore(function, *name, builder);
  if (name->scope == "condition_variable_any") stop_counting_references(function, builder);
  // libstdc++ up to 15, and libc++. From 16 on, the former waits in an exported function, which the runtime models.
  if (name->function == "__atomic_wait_address") summarize_poll(function, 1, true, builder);
  if (name->function == "__libcpp_thread_poll_with_backoff") summarize_poll(function, 0, false, builder);
  if (name->function == "__pad_and_output" || name->function == "__put_character_sequence")
    hide_stream_upkeep(function);
  if (llvm::is_contained(kHeadersOfTimedWaits, llvm::sys::path::filename(function.getSubprogram()->getFilename()))) {
    redirect_clock_readings(function, *name, builder);
  }
}

}  // namespace fencepost::checker
