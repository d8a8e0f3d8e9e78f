// The functions that the pass makes checked code call, and that the runtime provides. Outside a search they do what the
// code that they replace would have done.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "models/checker/abi/marks.hpp"
#include "models/checker/engine/action.hpp"

namespace fencepost::checker {

/// Every object file that the pass has instrumented holds this text. The number changes with anything in abi/.
inline constexpr std::string_view kInstrumentedMark = "instrumented for fencepost ABI 4.";

/// The exit status with which the compiler refuses a standard library, after saying why in one line.
inline constexpr int kUntestedLibraryStatus = 86;

/// All about an atomic operation that the compiler knows. It is passed as one 64-bit integer.
struct alignas(std::uint64_t) AtomicForm {
  std::uint8_t size = 0;
  Order order = Order::kRelaxed;
  Order failure = Order::kRelaxed;
  Op op = Op::kExchange;
  std::uint32_t weak = 0;
};
static_assert(sizeof(AtomicForm) == sizeof(std::uint64_t));

/// A value of up to 16 bytes, in the two registers in which both machines pass and return it.
struct Halves {
  std::uint64_t low;
  std::uint64_t high;

  static Halves of(Value value) {
    return {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64U)};
  }
  [[nodiscard]] Value joined() const { return Value{high} << 64U | low; }
};

/// What the time of a timed wait is measured from. The first two have the values of their clocks' ids.
enum class TimeOrigin : std::int32_t { kSystemClock = 0, kSteadyClock = 1, kNow };

/// Which code a std::counting_semaphore has. Up to version 15, libstdc++'s can sleep on a free permit.
enum class SemaphoreCode : std::int32_t { kAsStandard, kSleepsOnOldCount };

/// At least so many bytes after each heap block belong to no other.
inline constexpr std::size_t kGapAfterBlock = 32;

/// This bit is set in the address of every heap block, and in every thread's id.
inline constexpr std::uint64_t kThreadsMemory = std::uint64_t{1} << 36U;

/// If the program defines one of these, it is exported only with kOwnPrefix before its name.
inline constexpr std::array<std::string_view, 7> kAllocatorFunctions = {
    "malloc", "calloc", "realloc", "free", "aligned_alloc", "memalign", "posix_memalign"};
inline constexpr std::string_view kOwnPrefix = "__fencepost_own_";

extern "C" {
// Each comes before the plain access that it announces.
void __fencepost_read1(const void* at);
void __fencepost_read2(const void* at);
void __fencepost_read4(const void* at);
void __fencepost_read8(const void* at);
void __fencepost_read(const void* at, std::size_t size);
void __fencepost_write1(void* at);
void __fencepost_write2(void* at);
void __fencepost_write4(void* at);
void __fencepost_write8(void* at);
void __fencepost_write(void* at, std::size_t size);
void __fencepost_write_vptr(void* at, const void* table);

// Before an access: whose address was computed from `base`; that lies outside a variable or a global.
void __fencepost_check_index(const void* base, const void* at, std::size_t size);
void __fencepost_out_of_bounds();
/// Before a division by zero, which AArch64 lets pass and which LLVM may delete.
void __fencepost_division_by_zero();

// The life of a variable that is in memory.
void __fencepost_begin_variable(void* at, std::size_t size);
void __fencepost_end_variable(void* at, std::size_t size);
/// The kGapAfterBlock bytes from here on follow a variable or a global, and are no part of any.
void __fencepost_gap(void* at);

// The program compares two values that could be addresses or threads' ids; it makes a number of a pointer.
void __fencepost_compare(std::uint64_t one, std::uint64_t other);
/// For a comparison by order. Returns whether it must come out the other way. It may suspend as __fencepost_settle
/// does.
int __fencepost_is_order_reversed(std::uint64_t one, std::uint64_t other);
void __fencepost_expose(const void* pointer);

/// Comes before a call through a pointer. `object` is its first argument, if that is a pointer.
void __fencepost_indirect_call(const void* target, const void* object);

// memmove and memset, for bytes that have been announced.
void __fencepost_copy(void* to, const void* from, std::size_t size);
void __fencepost_fill(void* to, int byte, std::size_t size);

// Each stands in place of the operation.
Halves __fencepost_atomic_load(void* at, AtomicForm form);
void __fencepost_atomic_store(void* at, AtomicForm form, Halves value);
Halves __fencepost_atomic_update(void* at, AtomicForm form, Halves operand);
/// Returns the value read. If that is the expected one, a weak CAS must go on to ask whether it failed all the same.
Halves __fencepost_atomic_cas(void* at, AtomicForm form, Halves desired, Halves expected);
int __fencepost_cas_failed_spuriously();
void __fencepost_atomic_fence(AtomicForm form);
Halves __fencepost_volatile_load(void* at, AtomicForm form);
void __fencepost_volatile_store(void* at, AtomicForm form, Halves value);

// The standard library's waits, by the standard's wording: see instrument/summaries.cpp.
/// `order` is a std::memory_order. Only the bits of `compared` count: the others are padding.
void __fencepost_atomic_wait(void* at, std::size_t size, Halves old, int order, const Halves* compared);
void __fencepost_notify_one(void* at);
void __fencepost_notify_all(void* at);
/// Marks the loop that calls it as a blocking wait, whose being stuck is a deadlock rather than a livelock.
void __fencepost_wait_in_library();
void __fencepost_semaphore_acquire(void* count, SemaphoreCode code);
int __fencepost_semaphore_try_acquire(void* count);
int __fencepost_semaphore_try_acquire_until(void* count, TimeOrigin origin, std::int64_t seconds,
                                            std::int64_t nanoseconds);
void __fencepost_semaphore_release(void* count, std::ptrdiff_t permits, std::ptrdiff_t most, SemaphoreCode code);
/// Comes before one of C++'s mutexes is locked. `must_not_hold`: it is undefined if the thread holds it already.
void __fencepost_standard_lock(const void* mutex, int must_not_hold);
/// A timed wait's reading of a clock: to turn a duration into a deadline, or to see whether the deadline has passed.
std::int64_t __fencepost_wait_begins(TimeOrigin clock);
std::int64_t __fencepost_wait_looks(TimeOrigin clock);
/// The function that called __fencepost_wait_begins returns.
void __fencepost_wait_ends();

/// Stands for a call of `syscall` whose result is not used.
long __fencepost_syscall_for_effect(long number, ...);

/// Runs `function` when the thread ends, after the destructors of its thread-local variables. For libraries/.
void __fencepost_at_thread_end(void (*function)(void*), void* argument);

/// Comes before an instruction whose effects the checker cannot see.
void __fencepost_unmodelled(const char* what);
/// Comes before each line's code, if coverage was asked for.
void __fencepost_reached();
}

}  // namespace fencepost::checker
