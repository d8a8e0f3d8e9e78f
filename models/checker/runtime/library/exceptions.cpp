// The C++ library's exceptions and run-time types.
#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"

namespace fencepost::checker {
namespace {

// The last owner of an exception destroys it, after all the others' uses, as the library's acq_rel count ensures.

constexpr const char* kReleaseException = "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv";

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

void release_exception(void** owner) {
  static auto* const kRelease = real<void(void**)>(kReleaseException);
  context::write(owner, sizeof *owner);
  if (*owner != nullptr) context::take_turn(*owner, Order::kAcqRel);
  kRelease(owner);
}

// Copies of a standard exception share its text, under a count that the search cannot see. Here each gets its own.
struct TextError {
  const void* table;
  const char* text;
};

constexpr const char* kRuntimeError = "_ZNSt13runtime_errorC2EPKc";
constexpr const char* kLogicError = "_ZNSt11logic_errorC2EPKc";

template <const char* const& kFromText>
TextError with_own_text(const TextError* original) {
  static auto* const kConstruct = real<void(TextError*, const char*)>(kFromText);
  context::note_side_effect();
  context::read(original, sizeof *original);
  TextError copy{};
  kConstruct(&copy, original->text);
  return copy;
}

template <const char* const& kFromText>
void copy_error(TextError* copy, const TextError* original) {
  context::write(copy, sizeof *copy);
  *copy = with_own_text<kFromText>(original);
}

TextError* assign_error(TextError* target, const TextError* original) {
  static auto* const kDestroy = real<void(TextError*)>("_ZNSt13runtime_errorD2Ev");
  TextError copy = with_own_text<kRuntimeError>(original);
  context::write(target, sizeof *target);
  std::swap(copy.text, target->text);
  kDestroy(&copy);
  return target;
}

// libc++abi's counterpart.
constexpr const char* kDecrementException = "__cxa_decrement_exception_refcount";

void decrement_exception(void* thrown) {
  static auto* const kDecrement = real<void(void*)>(kDecrementException);
  if (thrown != nullptr) context::take_turn(thrown, Order::kAcqRel);
  kDecrement(thrown);
}

// The object that the innermost handler has caught, if any. The Itanium ABI's record of it ends with the unwinder's
// header, and the object follows. The record of one that was thrown again holds the original's address instead.
const void* caught_object() {
  static auto* const kGlobals = real<void* const**()>("__cxa_get_globals");
  static const bool kIsLibcxx = real<void()>(kDecrementException) != nullptr;
  void* const* const record = *kGlobals();
  if (record == nullptr) return nullptr;
  const auto* header = reinterpret_cast<const _Unwind_Exception*>(record + (kIsLibcxx ? 12 : 10));
  return (header->exception_class & 1U) != 0 ? record[kIsLibcxx ? 1 : 0] : header + 1;
}

// A frame with nothing to destroy is unwound with no code of its own running, so the catch ends its variables.
constexpr const char* kRaise = "_Unwind_RaiseException";
constexpr const char* kRethrow = "_Unwind_Resume_or_Rethrow";

template <const char* const& kName>
int raise_exception(void* exception) {
  static auto* const kUnwind = real<int(void*)>(kName);
  Address& lowest = context::thread_state().unwinds_from;
  lowest = std::min(lowest != 0 ? lowest : ~Address{0}, address_of(__builtin_frame_address(0)));
  return kUnwind(exception);
}

void* begin_catch(void* exception) {
  static auto* const kBeginCatch = real<void*(void*)>("__cxa_begin_catch");
  context::note_side_effect();
  abandon_library_waits();
  const Range unwound{std::exchange(context::thread_state().unwinds_from, 0), context::caller().stack_pointer};
  if (unwound.begin != 0 && unwound.begin < unwound.end) context::end_frames(unwound);
  return kBeginCatch(exception);
}

void end_catch() {
  static auto* const kEndCatch = real<void()>("__cxa_end_catch");
  context::note_side_effect();
  if (const void* caught = caught_object(); caught != nullptr && context::is_concurrent())
    context::take_turn(caught, Order::kAcqRel);
  kEndCatch();
}

// libc++abi clears the object, which the program may not count on.
void* allocate_exception(std::size_t size) {
  static auto* const kAllocate = real<void*(std::size_t)>("__cxa_allocate_exception");
  context::note_side_effect();
  void* const object = kAllocate(size);
  write_uninitialised(address_of(object), size);
  return std::memset(object, kHeapFill, size);
}

void* cast(const void* object, const void* from, const void* to, std::ptrdiff_t hint) {
  static auto* const kCast = real<decltype(cast)>("__dynamic_cast");
  context::read(object, sizeof(void*));
  return kCast(object, from, to, hint);
}

}  // namespace

void add_exceptions(Interceptors& table) {
  table.event({kReleaseException}, release_exception);
  table.plain({"_ZNSt13runtime_errorC1ERKS_", "_ZNSt13runtime_errorC2ERKS_"}, copy_error<kRuntimeError>);
  table.plain({"_ZNSt11logic_errorC1ERKS_", "_ZNSt11logic_errorC2ERKS_"}, copy_error<kLogicError>);
  table.plain({"_ZNSt13runtime_erroraSERKS_", "_ZNSt11logic_erroraSERKS_"}, assign_error);
  table.event({kDecrementException}, decrement_exception);
  table.plain({kRaise}, raise_exception<kRaise>);
  table.plain({kRethrow}, raise_exception<kRethrow>);
  table.event({"__cxa_begin_catch"}, begin_catch);
  table.event({"__cxa_end_catch"}, end_catch);
  table.plain({"__cxa_allocate_exception"}, allocate_exception);
  table.plain({"__dynamic_cast"}, cast);
}

}  // namespace fencepost::checker
