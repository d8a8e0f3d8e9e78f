// The C++ library's exceptions and run-time types.
#include <dlfcn.h>
#include <unwind.h>

#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"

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
void copy_error(TextError* copy, const TextError* original) {
  static auto* const kConstruct = real<void(TextError*, const char*)>(kFromText);
  context::note_side_effect();
  context::read(original, sizeof *original);
  context::write(copy, sizeof *copy);
  kConstruct(copy, original->text);
}

TextError* assign_error(TextError* target, const TextError* original) {
  static auto* const kDestroy = real<void(TextError*)>("_ZNSt13runtime_errorD2Ev");
  TextError copy{};
  copy_error<kRuntimeError>(&copy, original);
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

void end_catch() {
  static auto* const kEndCatch = real<void()>("__cxa_end_catch");
  context::note_side_effect();
  if (const void* caught = caught_object(); caught != nullptr && context::is_concurrent())
    context::take_turn(caught, Order::kAcqRel);
  kEndCatch();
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
  table.event({"__cxa_end_catch"}, end_catch);
  table.plain({"__dynamic_cast"}, cast);
}

}  // namespace fencepost::checker
