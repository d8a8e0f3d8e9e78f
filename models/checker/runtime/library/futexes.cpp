// The futex system call's wait and wake, and the few other calls of `syscall` that are modelled.
#include <linux/futex.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <string>

#include "models/checker/runtime/library/deadlines.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/library/waits.hpp"
#include "models/checker/runtime/marks/atomic_marks.hpp"
#include "models/checker/runtime/marks/calls.hpp"

namespace fencepost::checker {
namespace {

enum class Result : bool { kUnused, kUsed };

// The kernel takes the count as an int, and looks at it only after it has woken one.
Marked wake(const void* word, int count, bool shared, Result result) {
  const auto most = static_cast<std::uint32_t>(std::max(count, 1));
  const bool all = most >= kMaxThreads;
  for (std::uint32_t i = 0; i < (all ? 1 : most); ++i) notify_waiters(word, all, shared);
  return result == Result::kUsed ? context::wake_count(most) : Marked{};
}

// A failure is the negated error, as from the kernel.
long futex(const void* word, int operation, std::uint32_t value, const timespec* timeout, std::uint32_t mask,
           Result result) {
  const int command = operation & FUTEX_CMD_MASK;
  const bool shared = (operation & FUTEX_PRIVATE_FLAG) == 0;
  const bool has_mask = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
  if (has_mask ? mask != FUTEX_BITSET_MATCH_ANY : command != FUTEX_WAIT && command != FUTEX_WAKE) {
    context::unmodelled("futex operation " + std::to_string(command));
  }
  if ((operation & FUTEX_CLOCK_REALTIME) != 0 && command != FUTEX_WAIT_BITSET) return -ENOSYS;
  if (address_of(word) % sizeof value != 0) return -EINVAL;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET)
    return static_cast<long>(give_result(wake(word, static_cast<int>(value), shared, result)));
  if (timeout == nullptr) return -wait_on_futex(word, value, std::nullopt, shared);
  const GivenTime time(timeout);
  if (!time.is_valid() || time.is_negative()) return -EINVAL;
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return -wait_on_futex(word, value, command == FUTEX_WAIT ? time.from_now() : time.on(clock), shared);
}

template <Result kResult>
long system_call(long number, ...) {
  if (number == SYS_gettid) return thread_number();
  if (number == SYS_sched_yield) return 0;
  if (number != SYS_futex) context::unmodelled("system call " + std::to_string(number));
  std::va_list arguments;
  va_start(arguments, number);
  const void* const word = va_arg(arguments, void*);
  const int operation = va_arg(arguments, int);
  const auto value = va_arg(arguments, std::uint32_t);
  const auto* const timeout = va_arg(arguments, const timespec*);
  va_arg(arguments, void*);
  const auto mask = va_arg(arguments, std::uint32_t);
  va_end(arguments);
  const long result = futex(word, operation, value, timeout, mask, kResult);
  if (result < 0) errno = static_cast<int>(-result);
  return std::max(result, -1L);
}

}  // namespace

int wait_on_futex(const void* word, std::uint32_t value, const std::optional<Deadline>& deadline, bool shared) {
  // The kernel has a full barrier before it compares.
  Action& barrier = context::propose(Kind::kFence, Operation::kHidden);
  barrier.order = Order::kSeqCst;
  barrier.operand = context::hidden_state(value);
  context::perform();
  context::propose(Kind::kLoad, Operation::kLoad).operand = context::hidden_state(value);
  const Value seen = context::perform_at(word, sizeof value).value;
  if (settle_number({seen, follow_marks({}, {})}, 32, "a futex wait") != value) return EAGAIN;
  begin_wait(word, {.timed = deadline.has_value(), .on_change = true, .shared = shared});
  return end_wait(word, deadline) ? ETIMEDOUT : 0;
}

void add_futexes(Interceptors& table) {
  table.event({"syscall"}, system_call<Result::kUsed>);
  table.event({"__fencepost_syscall_for_effect"}, system_call<Result::kUnused>);
}

}  // namespace fencepost::checker
