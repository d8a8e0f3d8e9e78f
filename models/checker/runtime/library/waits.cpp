// Condition variables, atomic::wait, futexes and barriers, by the rules of their standards and not by their code.
#include <linux/futex.h>
#include <pthread.h>

#include <cerrno>
#include <cstdarg>
#include <mutex>
#include <optional>
#include <string>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

Action& propose_mark(Kind kind, Operation operation, const void* object) {
  Action& action = program.propose(kind, operation);
  program.locate(action, address_of(object), 0);
  return action;
}

void begin_wait(const void* object, bool timed, bool on_change, bool shared = false) {
  program.lessons().note_waiter(address_of(object), program.self->id());
  Action& action = propose_mark(Kind::kWait, Operation::kWait, object);
  action.timed = timed;
  action.on_change = on_change;
  action.shared = shared;
  program.act();
}

std::optional<Nanoseconds> read_time(const timespec* time) {
  if (time == nullptr) return std::nullopt;
  reads(time, sizeof *time);
  return to_nanoseconds(*time);
}

// Returns whether the wait timed out. An untimed one may never return.
bool end_wait(const void* object, std::optional<Nanoseconds> deadline) {
  Thread& self = *program.self;
  propose_mark(Kind::kWake, Operation::kWake, object).timed = deadline.has_value();
  program.act();
  self.sleeps_at_once = false;
  if (deadline) {
    const bool timed_out = self.variant == kTimedOut || has_passed(*deadline);
    if (timed_out) time_out(*deadline);
    return timed_out;
  }
  if (self.variant == kStaysAsleep) {
    program.propose(Kind::kSleep, Operation::kWait);
    program.act();
  }
  return false;
}

void notify_waiters(const void* object, bool all, bool shared) {
  Action& action = propose_mark(Kind::kNotify, all ? Operation::kNotifyAll : Operation::kNotifyOne, object);
  action.all = all;
  action.shared = shared;
  program.act();
}

template <bool kAll>
void notify(const void* object) {
  notify_waiters(object, kAll, false);
}

// Condition variables. Using one races only with destroying it.

void use(const pthread_cond_t* condition) { program.access(address_of(condition), sizeof(int), AccessType::kRead); }

int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  use(condition);
  const std::optional<Nanoseconds> deadline = read_time(until);
  begin_wait(condition, deadline.has_value(), false);
  if (const int error = unlock_mutex(mutex); error != 0) return error;
  const bool timed_out = end_wait(condition, deadline);
  lock_mutex(mutex);
  if (!timed_out) return 0;
  program.self->clock.expired_at = program.self->performed();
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

// The thread has just read the value that it waits to see change. Waking would only make it read again.
void wait_on_atomic(const void* object) {
  begin_wait(object, false, true);
  program.self->sleeps_at_once = true;
  end_wait(object, std::nullopt);
}

long futex(std::uint32_t* word, int operation, std::uint32_t value, const timespec* timeout, std::uint32_t mask) {
  const int command = operation & FUTEX_CMD_MASK;
  const bool shared = (operation & FUTEX_PRIVATE_FLAG) == 0;
  const bool has_mask = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
  if (has_mask ? mask != FUTEX_BITSET_MATCH_ANY : command != FUTEX_WAIT && command != FUTEX_WAKE) {
    program.give_up(Gap::Cause::kUnmodelled, "futex operation " + std::to_string(command));
  }
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    const bool all = value >= kMaxThreads;
    for (std::uint32_t i = 0; i < (all ? 1 : value); ++i) notify_waiters(word, all, shared);
    return program.wake_counts.next(value);
  }
  const std::optional<Nanoseconds> deadline = read_time(timeout);
  // The kernel has a full barrier before it compares.
  atomic_fence(Order::kSeqCst);
  Action& load = program.propose(Kind::kLoad, Operation::kLoad);
  program.locate(load, address_of(word), sizeof *word);
  program.act();
  int error = EAGAIN;
  if (program.self->value == value) {
    begin_wait(word, deadline.has_value(), true, shared);
    error = end_wait(word, deadline) ? ETIMEDOUT : 0;
  }
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

long system_call(long number, ...) {
  program.settle();
  if (number == SYS_gettid) return thread_number();
  if (number == SYS_sched_yield) return 0;
  if (number != SYS_futex) program.give_up(Gap::Cause::kUnmodelled, "system call " + std::to_string(number));
  std::va_list arguments;
  va_start(arguments, number);
  auto* const word = va_arg(arguments, std::uint32_t*);
  const int operation = va_arg(arguments, int);
  const auto value = va_arg(arguments, std::uint32_t);
  const auto* const timeout = va_arg(arguments, const timespec*);
  va_arg(arguments, void*);
  const auto mask = va_arg(arguments, std::uint32_t);
  va_end(arguments);
  return Tidy<futex>::call(word, operation, value, timeout, mask);
}

// libstdc++'s futures, latches and barriers notify correctly, so they are left to spin, and a spin is a blocked read.
void wait_in_library() { ++program.self->stretch.library_waits; }

bool wait_in_future(void* /*base*/, unsigned* /*word*/, unsigned /*value*/, bool timed, time_t seconds,
                    long nanoseconds) {
  if (timed) {
    if (program.observer != nullptr) program.observer->noted(Operation::kTimeout, 0, 0);
    time_out(to_nanoseconds({seconds, nanoseconds}));
  } else {
    wait_in_library();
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
  const std::uint64_t first_arrival = take_turn(&barrier->parties, Order::kAcqRel) + 1;
  writes(barrier, sizeof *barrier);
  *barrier = {first_arrival, parties};
  return 0;
}

int wait_at_barrier(Barrier* barrier) {
  reads(barrier, sizeof *barrier);
  const auto [first_arrival, parties] = *barrier;
  const std::uint64_t arrival = take_turn(&barrier->parties, Order::kAcqRel);
  const std::uint64_t missing = parties - 1 - (arrival - first_arrival) % parties;
  if (missing == 0) return PTHREAD_BARRIER_SERIAL_THREAD;
  do {
    wait_in_library();
    Action& action = propose_mark(Kind::kLoad, Operation::kWait, &barrier->parties);
    action.order = Order::kAcquire;
    action.internal = true;
    program.act();
  } while (program.self->value <= arrival + missing);
  return 0;
}

}  // namespace

void add_waits(Interceptors& table) {
  for (const char* name : {"pthread_cond_wait", "cnd_wait"}) table.event<wait_untimed>(name);
  table.event<wait_on_condition>("pthread_cond_timedwait");
  table.event<wait_on_clock>("pthread_cond_clockwait");
  for (const char* name : {"pthread_cond_signal", "cnd_signal"}) table.event<notify_condition<false>>(name);
  for (const char* name : {"pthread_cond_broadcast", "cnd_broadcast"}) table.event<notify_condition<true>>(name);
  // Calls that pass through libstdc++ end a thread's stretch, so this one must not.
  table.event<wait_with_lock>("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");

  table.event<wait_on_atomic>("__fencepost_wait");
  table.event<notify<false>>("__fencepost_notify_one");
  table.event<notify<true>>("__fencepost_notify_all");
  table.plain<wait_in_library>("__fencepost_wait_in_library");
  table.variadic("syscall", system_call);

  table.plain<wait_in_future>(
      "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_"
      "ILl1ELl1000000000EEEE");
  table.plain<wait_in_future>(
      "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_"
      "steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_"
      "IlS3_ILl1ELl1000000000EEEE");
  table.plain<just_return<0>>("_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj");

  table.event<initialize_barrier>("pthread_barrier_init");
  table.event<wait_at_barrier>("pthread_barrier_wait");
}

// Outside a search, the waits of the standard library poll.
FENCEPOST_EXPORT void __fencepost_wait(const void* /*object*/) { sched_yield(); }
FENCEPOST_EXPORT void __fencepost_wait_in_library() { sched_yield(); }
FENCEPOST_EXPORT void __fencepost_notify_one(const void* /*object*/) {}
FENCEPOST_EXPORT void __fencepost_notify_all(const void* /*object*/) {}

}  // namespace fencepost::checker
