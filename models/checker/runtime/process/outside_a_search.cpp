// What the hooks do when no search is running, as in a test program's own main. A search diverts the calls elsewhere.
#include <sched.h>

#include <array>
#include <atomic>
#include <cstdarg>
#include <mutex>
#include <tuple>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/execution/nanoseconds.hpp"
#include "models/checker/runtime/process/memory.hpp"
#include "models/checker/runtime/process/system.hpp"

extern "C" int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* module);

namespace fencepost::checker {
namespace {

std::mutex native_atomics;

// Returns what the object held.
Value perform_natively(void* object, std::size_t size, Action action) {
  const std::scoped_lock guard(native_atomics);
  action.size = static_cast<std::uint8_t>(size);
  const Value old = read_memory(address_of(object), action.size);
  const Effect effect = effect_of(action, old);
  if (effect.type == Effect::kWrites) write_memory(address_of(object), action.size, effect.after);
  return old;
}

Nanoseconds real_time(TimeOrigin origin) {
  timespec time{};
  clock_gettime(origin == TimeOrigin::kSystemClock ? CLOCK_REALTIME : CLOCK_MONOTONIC, &time);
  return to_nanoseconds(time);
}

}  // namespace

FENCEPOST_EXPORT void __fencepost_read1(const void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_read2(const void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_read4(const void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_read8(const void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_read(const void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_write1(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_write2(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_write4(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_write8(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_write(void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_write_vptr(void* /*at*/, const void* /*table*/) {}
FENCEPOST_EXPORT void __fencepost_check_index(const void* /*base*/, const void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_out_of_bounds() {}
FENCEPOST_EXPORT void __fencepost_begin_variable(void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_end_variable(void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_division_by_zero() {}
FENCEPOST_EXPORT void __fencepost_gap(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_compare(std::uint64_t /*one*/, std::uint64_t /*other*/) {}
FENCEPOST_EXPORT int __fencepost_is_order_reversed(std::uint64_t /*one*/, std::uint64_t /*other*/) { return 0; }
FENCEPOST_EXPORT void __fencepost_expose(const void* /*pointer*/) {}
FENCEPOST_EXPORT void __fencepost_indirect_call(const void* /*target*/, const void* /*object*/) {}
FENCEPOST_EXPORT void __fencepost_standard_lock(const void* /*mutex*/, int /*must_not_hold*/) {}
FENCEPOST_EXPORT void __fencepost_unmodelled(const char* /*what*/) {}
FENCEPOST_EXPORT std::uint8_t __fencepost_input(std::uint8_t /*index*/) { return 0; }

// Nothing is made of marks.
FENCEPOST_EXPORT Mark __fencepost_load_mark(const void* /*at*/, std::size_t /*size*/) { return kUnmarked; }
FENCEPOST_EXPORT void __fencepost_load_pointer(const void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_store_mark(void* /*at*/, std::size_t /*size*/, Mark /*mark*/) {}
FENCEPOST_EXPORT void __fencepost_copy_marks(void* /*to*/, const void* /*from*/, std::size_t /*size*/,
                                             int /*may_overlap*/) {}
FENCEPOST_EXPORT void __fencepost_write_uninitialised(void* /*at*/, std::size_t /*size*/) {}
FENCEPOST_EXPORT Mark __fencepost_operate(MarkForm /*form*/, Mark /*first_mark*/, Mark /*second_mark*/,
                                          std::uint64_t /*first*/, std::uint64_t /*second*/) {
  return kUnmarked;
}
FENCEPOST_EXPORT Mark __fencepost_operate_wide(MarkForm /*form*/, Mark /*first_mark*/, Mark /*second_mark*/,
                                               std::uint64_t /*first*/, std::uint64_t /*second*/,
                                               std::uint64_t /*first_high*/, std::uint64_t /*second_high*/) {
  return kUnmarked;
}
FENCEPOST_EXPORT std::uint64_t __fencepost_settle(Mark /*mark*/, std::uint64_t value, unsigned /*width*/,
                                                  Purpose /*purpose*/) {
  return value;
}
FENCEPOST_EXPORT void __fencepost_pass_mark(const void* /*callee*/, unsigned /*slot*/, Mark /*mark*/) {}
FENCEPOST_EXPORT void __fencepost_return_mark(const void* /*return_address*/, unsigned /*slot*/, Mark /*mark*/) {}
FENCEPOST_EXPORT void __fencepost_pass_bytes(const void* /*callee*/, unsigned /*slot*/, const void* /*from*/,
                                             std::size_t /*size*/) {}
FENCEPOST_EXPORT void __fencepost_take_bytes(unsigned /*slot*/, void* /*to*/, std::size_t /*size*/) {}

// A search uses these two as they are.
FENCEPOST_EXPORT void __fencepost_copy(void* to, const void* from, std::size_t size) { std::memmove(to, from, size); }
FENCEPOST_EXPORT void __fencepost_fill(void* to, int byte, std::size_t size) { std::memset(to, byte, size); }

FENCEPOST_EXPORT Halves __fencepost_atomic_load(void* at, AtomicForm form) {
  return Halves::of(perform_natively(at, form.size, {.kind = Kind::kLoad}));
}
FENCEPOST_EXPORT Halves __fencepost_atomic_update(void* at, AtomicForm form, Halves operand) {
  return Halves::of(
      perform_natively(at, form.size, {.operand = operand.joined(), .kind = Kind::kUpdate, .op = form.op}));
}
FENCEPOST_EXPORT Halves __fencepost_atomic_cas(void* at, AtomicForm form, Halves desired, Halves expected) {
  const Action cas{.operand = desired.joined(), .expected = expected.joined(), .kind = Kind::kUpdate, .op = Op::kCas};
  return Halves::of(perform_natively(at, form.size, cas));
}
FENCEPOST_EXPORT void __fencepost_atomic_store(void* at, AtomicForm form, Halves value) {
  __fencepost_atomic_update(at, form, value);
}
FENCEPOST_EXPORT int __fencepost_cas_failed_spuriously() { return 0; }
FENCEPOST_EXPORT void __fencepost_atomic_fence(AtomicForm /*form*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// These take no lock, since a signal handler may use them.
FENCEPOST_EXPORT Halves __fencepost_volatile_load(void* at, AtomicForm form) {
  return Halves::of(read_memory(address_of(at), form.size));
}
FENCEPOST_EXPORT void __fencepost_volatile_store(void* at, AtomicForm form, Halves value) {
  write_memory(address_of(at), form.size, value.joined());
}

// Waits poll.
FENCEPOST_EXPORT void __fencepost_atomic_wait(void* at, std::size_t size, Halves old, int /*order*/,
                                              const Halves* compared) {
  require(is_atomic_size(size), "fencepost: a wait on an atomic object of an unusual size");
  while (((perform_natively(at, size, {.kind = Kind::kLoad}) ^ old.joined()) & compared->joined()) == 0) sched_yield();
}
FENCEPOST_EXPORT void __fencepost_notify_one(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_notify_all(void* /*at*/) {}
FENCEPOST_EXPORT void __fencepost_wait_in_library() { sched_yield(); }

FENCEPOST_EXPORT int __fencepost_semaphore_try_acquire(void* count) {
  return static_cast<int>(perform_natively(count, sizeof(int), {.kind = Kind::kUpdate, .op = Op::kTakePermit}) != 0);
}
FENCEPOST_EXPORT void __fencepost_semaphore_acquire(void* count, SemaphoreCode /*code*/) {
  while (__fencepost_semaphore_try_acquire(count) == 0) sched_yield();
}
FENCEPOST_EXPORT int __fencepost_semaphore_try_acquire_until(void* count, TimeOrigin origin, std::int64_t seconds,
                                                             std::int64_t nanoseconds) {
  const Nanoseconds deadline =
      to_nanoseconds({seconds, nanoseconds}) + (origin == TimeOrigin::kNow ? real_time(origin) : 0);
  for (; __fencepost_semaphore_try_acquire(count) == 0; sched_yield()) {
    if (real_time(origin) > deadline) return 0;
  }
  return 1;
}
FENCEPOST_EXPORT void __fencepost_semaphore_release(void* count, std::ptrdiff_t permits, std::ptrdiff_t /*most*/,
                                                    SemaphoreCode /*code*/) {
  perform_natively(count, sizeof(int), {.operand = static_cast<Value>(permits), .kind = Kind::kUpdate, .op = Op::kAdd});
}

FENCEPOST_EXPORT std::int64_t __fencepost_wait_begins(TimeOrigin clock) { return real_time(clock); }
FENCEPOST_EXPORT std::int64_t __fencepost_wait_looks(TimeOrigin clock) { return real_time(clock); }
FENCEPOST_EXPORT void __fencepost_wait_ends() {}

FENCEPOST_EXPORT long __fencepost_syscall_for_effect(long number, ...) {
  std::va_list rest;
  va_start(rest, number);
  std::array<long, 6> words{};
  for (long& word : words) word = va_arg(rest, long);
  va_end(rest);
  return std::apply([&](auto... each) { return syscall(number, each...); }, words);
}

FENCEPOST_EXPORT void __fencepost_at_thread_end(void (*function)(void*), void* argument) {
  __cxa_thread_atexit_impl(function, argument, &native_atomics);
}

}  // namespace fencepost::checker
