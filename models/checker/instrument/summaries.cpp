// The standard library's waits. Their real code spins a counted number of times, reads the clock and shares a table of
// waiters. That would swell the search, and would order more than the standard promises. So each gets a body that
// follows the standard's wording. All else in the headers runs as it ships.
//
// Functions are recognised by their names in the debug information. One that is not recognised keeps its real code,
// which is checked like any other, and at worst leaves the search inconclusive.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Regex.h>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/library_names.hpp"
#include "models/checker/instrument/padding.hpp"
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
  llvm::Module& module = *function.getParent();
  llvm::Constant* bits = builder.getInt(value_bits(*parameter_type(function, 1, false), module).zextOrTrunc(128));
  auto* compared = new llvm::GlobalVariable(module, bits->getType(), true, llvm::GlobalValue::PrivateLinkage, bits);
  call_hook(builder, "atomic_wait", Suspends::kYes, builder.getVoidTy(),
            {object, builder.getInt64(size), low, high, order, compared});
  end_body(builder);
}

// The duration, or the time since the clock's epoch, that the function's parameter refers to: seconds and nanoseconds.
std::optional<std::array<llvm::Value*, 2>> split_time(Builder& builder, llvm::Value* time, llvm::StringRef signature) {
  static const llvm::Regex kDuration("duration<([a-z ]+), std::([_a-z0-9]+::)?ratio<([0-9]+)l, ([0-9]+)l>");
  llvm::SmallVector<llvm::StringRef> parts;
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 0;
  if (!kDuration.match(signature, &parts) || parts[3].getAsInteger(10, numerator) ||
      parts[4].getAsInteger(10, denominator)) {
    return std::nullopt;
  }
  llvm::StringRef count_type = parts[1];
  const bool is_unsigned = count_type.consume_front("unsigned ");
  // In 128 bits nothing overflows. A number of seconds that 64 cannot hold is cut to the most that they can.
  constexpr std::uint64_t kBillion = 1'000'000'000;
  llvm::Type* const wide = builder.getInt128Ty();
  const auto constant = [&](std::uint64_t number) { return builder.getIntN(128, number); };
  llvm::Value* total = nullptr;
  if (count_type == "double" || count_type == "float") {
    total = builder.CreateLoad(count_type == "float" ? builder.getFloatTy() : builder.getDoubleTy(), time);
    const double factor = 1e9 * static_cast<double>(numerator) / static_cast<double>(denominator);
    total = builder.CreateFMul(builder.CreateFPExt(total, builder.getDoubleTy()),
                               llvm::ConstantFP::get(builder.getDoubleTy(), factor));
    total =
        builder.CreateSExt(builder.CreateIntrinsic(builder.getInt64Ty(), llvm::Intrinsic::fptosi_sat, {total}), wide);
  } else if (count_type == "long" || count_type == "long long" || count_type == "int") {
    total = builder.CreateIntCast(builder.CreateLoad(builder.getIntNTy(count_type == "int" ? 32 : 64), time), wide,
                                  !is_unsigned);
    total = builder.CreateSDiv(builder.CreateMul(total, constant(kBillion * numerator)), constant(denominator));
  } else {
    return std::nullopt;
  }
  llvm::Value* seconds = builder.CreateSDiv(total, constant(kBillion));
  seconds = builder.CreateSelect(builder.CreateICmpSLT(seconds, constant(INT64_MAX)), seconds, constant(INT64_MAX));
  return std::array{builder.CreateTrunc(seconds, builder.getInt64Ty()),
                    builder.CreateTrunc(builder.CreateSRem(total, constant(kBillion)), builder.getInt64Ty())};
}

// The faulty code is known by a function that only it calls, for a futex with no count of waiters.
SemaphoreCode semaphore_code(llvm::Function& function) {
  for (const auto& [call, callee] : library_calls_in(function)) {
    if (callee.scope != "atomic_semaphore" || call->getCalledFunction() == nullptr) continue;
    for (const auto& [inner, name] : library_calls_in(*call->getCalledFunction())) {
      if (name.function.ends_with("_address_bare")) return SemaphoreCode::kSleepsOnOldCount;
    }
  }
  return SemaphoreCode::kAsStandard;
}

// Every library keeps a semaphore's count in its first bytes, where the real constructor puts it.
void summarize_semaphore(llvm::Function& function, const LibraryName& name, Builder& builder) {
  if (name.function != "release" && !name.function.contains("acquire")) return;
  const SemaphoreCode code = semaphore_code(function);
  begin_body(function, builder);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  llvm::StringRef hook = name.function;
  if (hook.starts_with("try_acquire_")) {
    const std::string signature = llvm::demangle(function.getName());
    const std::optional<TimeOrigin> origin = hook.ends_with("_for") ? TimeOrigin::kNow : clock_named_in(signature);
    const auto time = split_time(builder, arguments[1], signature);
    if (!origin || !time) {
      call_unmodelled(builder, "a semaphore's timed wait with an unusual clock or type of count");
    }
    hook = "try_acquire_until";
    arguments = {arguments[0], origin_argument(builder, origin.value_or(TimeOrigin::kNow))};
    llvm::append_range(arguments, time.value_or(std::array<llvm::Value*, 2>{builder.getInt64(0), builder.getInt64(0)}));
  }
  if (std::uint64_t most = 0; hook == "release") {
    name.scope_arguments.drop_front().take_while(llvm::isDigit).getAsInteger(10, most);
    arguments.push_back(builder.getInt64(most));
  }
  if (!hook.starts_with("try_")) arguments.push_back(builder.getInt32(static_cast<std::uint32_t>(code)));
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

// GCC's __builtin_clear_padding: see headers/fencepost_gcc.h.
void define_clear_padding(llvm::Function& function, Builder& builder) {
  const llvm::APInt bits = value_bits(*parameter_type(function, 0, true), *function.getParent());
  begin_body(function, builder);
  for (unsigned offset = 0; offset < bits.getBitWidth() / 8; ++offset) {
    const llvm::APInt kept = bits.extractBits(8, 8 * offset);
    if (kept.isAllOnes()) continue;
    llvm::Value* byte = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), function.getArg(0), offset);
    builder.CreateStore(builder.CreateAnd(builder.CreateLoad(builder.getInt8Ty(), byte), kept), byte);
  }
  end_body(builder);
}

}  // namespace

void summarize_library(llvm::Function& function) {
  Builder builder(function.getContext());
  if (function.getName().starts_with("_Z25__fencepost_clear_paddingI")) return define_clear_padding(function, builder);
  const std::optional<LibraryName> name = library_name(function);
  if (!name) return;
  if (name->scope.starts_with("atomic")) summarize_atomic(function, *name, builder);
  if (name->scope == "counting_semaphore") summarize_semaphore(function, *name, builder);
  // libstdc++ up to 15, and libc++. From 16 on, the former waits in an exported function, which the runtime models.
  if (name->function == "__atomic_wait_address") summarize_poll(function, 1, true, builder);
  if (name->function == "__libcpp_thread_poll_with_backoff") summarize_poll(function, 0, false, builder);
}

}  // namespace fencepost::checker
