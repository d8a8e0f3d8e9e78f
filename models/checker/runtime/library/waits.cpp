// Condition variables, atomic::wait, futexes and barriers, by the rules of their standards and not by their code.
#include <linux/futex.h>
#include <pthread.h>

#include <cerrno>
#include <cstdarg>
#include <mutex>
#include <optional>
#include <string>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/library/atomics.hpp"
#include "models/checker/runtime/library/lock_words.hpp"
#include "models/checker/runtime/library/threads.hpp"

namespace fencepost::checker {
namespace {

void begin_wait(const void* object, bool timed, bool on_change, bool shared = false) {
  context::note_waiter(object);
  Action& action = context::propose(Kind::kWait, Operation::kWait);
  action.timed = timed;
  action.on_change = on_change;
  action.shared = shared;
  context::perform_at(object, 0);
}

std::optional<Nanoseconds> read_time(const timespec* time) {
  if (time == nullptr) return std::nullopt;
  context::read(time, sizeof *time);
  return to_nanoseconds(*time);
}

// Returns whether the wait timed out. An untimed one may never return.
bool end_wait(const void* object, std::optional<Nanoseconds> deadline) {
  context::propose(Kind::kWake, Operation::kWake).timed = deadline.has_value();
  const std::uint8_t variant = context::perform_at(object, 0).variant;
  context::set_wake_is_needless(false);
  if (deadline) {
    const bool timed_out = variant == kTimedOut || has_passed(*deadline);
    if (timed_out) time_out(*deadline);
    return timed_out;
  }
  if (variant == kStaysAsleep) {
    context::propose(Kind::kSleep, Operation::kWait);
    context::perform();
  }
  return false;
}

void notify_waiters(const void* object, bool all, bool shared) {
  Action& action = context::propose(Kind::kNotify, all ? Operation::kNotifyAll : Operation::kNotifyOne);
  action.all = all;
  action.shared = shared;
  context::perform_at(object, 0);
}

template <bool kAll>
void notify(const void* object) {
  notify_waiters(object, kAll, false);
}

// Condition variables. Using one races only with destroying it.

void use(const pthread_cond_t* condition) { context::read(condition, sizeof(int)); }

int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  use(condition);
  const std::optional<Nanoseconds> deadline = read_time(until);
  begin_wait(condition, deadline.has_value(), false);
  if (const int error = unlock_mutex(mutex); error != 0) return error;
  const bool timed_out = end_wait(condition, deadline);
  lock_mutex(mutex);
  if (!timed_out) return 0;
  note_expired_wait(*deadline);
  return ETIMEDOUT;
}

int wait_untimed(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on_condition(condition, mutex, nullptr);
}

void wait_with_lock(pthread_cond_t* condition, std::unique_lock<std::mutex>* lock) {
  wait_untimed(condition, lock->mutex()->native_handle());
}

int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t /*clock*/, const timespec* until) {
  return wait_on_condition(condition, mutex, until);
}

template <bool kAll>
int notify_condition(pthread_cond_t* condition) {
  use(condition);
  notify<kAll>(condition);
  return 0;
}

// Waking would only make the thread read again, and the search already lets that read see each later write.
void wait_on_atomic(const void* object, std::size_t size, Halves old, int order, const Halves* compared) {
  while (((atomic_load(object, checked_atomic_size(size), to_order(order)) ^ old.joined()) & compared->joined()) == 0) {
    begin_wait(object, false, true);
    context::set_wake_is_needless(true);
    end_wait(object, std::nullopt);
  }
}

long futex(std::uint32_t* word, int operation, std::uint32_t value, const timespec* timeout, std::uint32_t mask) {
  const int command = operation & FUTEX_CMD_MASK;
  const bool shared = (operation & FUTEX_PRIVATE_FLAG) == 0;
  const bool has_mask = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
  if (has_mask ? mask != FUTEX_BITSET_MATCH_ANY : command != FUTEX_WAIT && command != FUTEX_WAKE) {
    context::unmodelled("futex operation " + std::to_string(command));
  }
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    const bool all = value >= kMaxThreads;
    for (std::uint32_t i = 0; i < (all ? 1 : value); ++i) notify_waiters(word, all, shared);
    return context::wake_count(value);
  }
  const std::optional<Nanoseconds> deadline = read_time(timeout);
  // The kernel has a full barrier before it compares.
  context::propose(Kind::kFence, Operation::kHidden).order = Order::kSeqCst;
  context::perform();
  context::propose(Kind::kLoad, Operation::kLoad);
  int error = EAGAIN;
  if (context::perform_at(word, sizeof *word).value == value) {
    begin_wait(word, deadline.has_value(), true, shared);
    error = end_wait(word, deadline) ? ETIMEDOUT : 0;
  }
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

long system_call(long number, ...) {
  if (number == SYS_gettid) return thread_number();
  if (number == SYS_sched_yield) return 0;
  if (number != SYS_futex) context::unmodelled("system call " + std::to_string(number));
  std::va_list arguments;
  va_start(arguments, number);
  auto* const word = va_arg(arguments, std::uint32_t*);
  const int operation = va_arg(arguments, int);
  const auto value = va_arg(arguments, std::uint32_t);
  const auto* const timeout = va_arg(arguments, const timespec*);
  va_arg(arguments, void*);
  const auto mask = va_arg(arguments, std::uint32_t);
  va_end(arguments);
  return futex(word, operation, value, timeout, mask);
}

// libstdc++'s futures and latches notify correctly, so they are left to spin, and a spin is a blocked read. From
// version 16 on, a latch waits through the first of these, whose result here says that the caller must read the value
// again.
Halves wait_in_latch() {
  context::note_library_wait();
  return {};
}

bool wait_in_future(void* /*base*/, unsigned* /*word*/, unsigned /*value*/, bool timed, time_t seconds,
                    long nanoseconds) {
  if (timed) {
    context::note_for_trace(Operation::kTimeout);
    time_out(to_nanoseconds({seconds, nanoseconds}));
  } else {
    context::note_library_wait();
  }
  return !timed;
}

// A barrier counts its arrivals outside its memory, so that the last to leave need not be waited for.
struct Barrier {
  std::uint64_t first_arrival;
  std::uint64_t parties;
};

int initialize_barrier(Barrier* barrier, const void* /*attributes*/, unsigned parties) {
  if (parties == 0) return EINVAL;
  const std::uint64_t first_arrival = context::take_turn(&barrier->parties, Order::kAcqRel) + 1;
  context::write(barrier, sizeof *barrier);
  *barrier = {first_arrival, parties};
  return 0;
}

int wait_at_barrier(Barrier* barrier) {
  context::read(barrier, sizeof *barrier);
  const auto [first_arrival, parties] = *barrier;
  const std::uint64_t arrival = context::take_turn(&barrier->parties, Order::kAcqRel);
  const std::uint64_t missing = parties - 1 - (arrival - first_arrival) % parties;
  if (missing == 0) return PTHREAD_BARRIER_SERIAL_THREAD;
  do {
    context::note_library_wait();
    Action& action = context::propose(Kind::kLoad, Operation::kWait);
    action.order = Order::kAcquire;
    action.internal = true;
  } while (context::perform_at(&barrier->parties, 0).value <= arrival + missing);
  return 0;
}

}  // namespace

void add_waits(Interceptors& table) {
  table.event({"pthread_cond_wait", "cnd_wait"}, wait_untimed);
  table.event({"pthread_cond_timedwait"}, wait_on_condition);
  table.event({"pthread_cond_clockwait"}, wait_on_clock);
  table.event({"pthread_cond_signal", "cnd_signal"}, notify_condition<false>);
  table.event({"pthread_cond_broadcast", "cnd_broadcast"}, notify_condition<true>);
  // Calls that pass through libstdc++ end a thread's loop window, so this one must not.
  table.event({"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"}, wait_with_lock);

  table.event({"__fencepost_atomic_wait"}, wait_on_atomic);
  table.event({"__fencepost_notify_one"}, notify<false>);
  table.event({"__fencepost_notify_all"}, notify<true>);
  table.plain({"__fencepost_wait_in_library"}, context::note_library_wait);
  table.plain({"_ZNSt8__detail11__wait_implEPKvRNS_16__wait_args_baseE"}, wait_in_latch);
  table.plain({"_ZNSt8__detail11__wait_args19_M_setup_proxy_waitEPKv"}, just_return<0>);
  table.event({"syscall"}, system_call);

  table.plain(
      {"_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_"
       "ILl1ELl1000000000EEEE"},
      wait_in_future);
  table.plain({"_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_"
               "steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_"
               "IlS3_ILl1ELl1000000000EEEE"},
              wait_in_future);
  table.plain({"_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj"}, just_return<0>);

  table.event({"pthread_barrier_init"}, initialize_barrier);
  table.event({"pthread_barrier_wait"}, wait_at_barrier);
}

}  // namespace fencepost::checker
