// Condition variables, by POSIX's rules and not by glibc's code.
#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "models/checker/runtime/library/lock_words.hpp"
#include "models/checker/runtime/library/waits.hpp"

namespace fencepost::checker {
namespace {

constexpr std::string_view kCondition = "a condition variable";

// The mutex of each condition variable that has had a wait in any execution, or null if it has had several. It only
// saves looking through the graph.
std::unordered_map<const void*, const void*>& only_mutexes() {
  static std::unordered_map<const void*, const void*> mutexes;
  return mutexes;
}

// Using one races only with initialising and destroying it.
void use(const pthread_cond_t* condition) {
  context::read(condition, sizeof(LockWord));
  require_original(condition, kCondition);
}

int initialize_condition(pthread_cond_t* condition, const pthread_condattr_t* attributes) {
  if (attributes != nullptr) context::read(attributes, sizeof *attributes);
  pthread_cond_t initial;
  pthread_cond_init(&initial, attributes);
  return begin_life(condition, initial, kCondition);
}

int initialize_c11_condition(pthread_cond_t* condition) { return initialize_condition(condition, nullptr); }

// As glibc records it.
clockid_t clock_of(const pthread_cond_t* condition) {
  return (condition->__data.__wrefs & 2U) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

int destroy_condition(pthread_cond_t* condition) {
  end_life(condition, kCondition);
  if (only_mutexes().contains(condition) && !context::blocked_waits(condition).empty())
    fail_on(condition, kCondition, "is destroyed while a thread waits");
  return 0;
}

void require_one_mutex(const pthread_cond_t* condition, const pthread_mutex_t* mutex) {
  const void*& known = only_mutexes().try_emplace(condition, mutex).first->second;
  if (known == mutex) return;
  known = nullptr;
  const auto has_another = [&](const Action& wait) { return wait.operand != address_of(mutex); };
  if (std::ranges::any_of(context::blocked_waits(condition), has_another)) {
    fail_on(condition, kCondition, "is waited on with two mutexes at once");
  }
}

int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, const std::optional<Deadline>& deadline) {
  use(condition);
  if (refuses_unlock(mutex)) return EPERM;
  require_one_mutex(condition, mutex);
  // C++'s condition variables go by the clock, which may pass the deadline after they have been woken.
  begin_wait(condition, {.operand = address_of(mutex),
                         .timed = deadline.has_value(),
                         .may_take_notify = deadline && holds_standard_mutex(mutex)});
  const HeldLock held = unlock_mutex_to_wait(mutex);
  const bool timed_out = end_wait(condition, deadline);
  relock_mutex(mutex, held);
  if (!timed_out || !deadline) return 0;
  note_expired_wait(*deadline);
  return ETIMEDOUT;
}

int wait_untimed(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on_condition(condition, mutex, std::nullopt);
}

void wait_with_lock(pthread_cond_t* condition, std::unique_lock<std::mutex>* lock) {
  wait_untimed(condition, lock->mutex()->native_handle());
}

int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
  const GivenTime time(until);
  return is_clock_of_waits(clock) && time.is_valid() ? wait_on_condition(condition, mutex, time.on(clock)) : EINVAL;
}

int wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  return wait_on_clock(condition, mutex, clock_of(condition), until);
}

template <bool kAll>
int notify_condition(pthread_cond_t* condition) {
  use(condition);
  notify_waiters(condition, kAll);
  return 0;
}

}  // namespace

void add_conditions(Interceptors& table) {
  table.plain({"pthread_cond_init"}, initialize_condition);
  table.plain({"cnd_init"}, initialize_c11_condition);
  table.plain({"pthread_cond_destroy", "cnd_destroy"}, destroy_condition);
  table.event({"pthread_cond_wait", "cnd_wait"}, wait_untimed);
  table.event({"pthread_cond_timedwait"}, wait_until);
  table.event({"pthread_cond_clockwait"}, wait_on_clock);
  table.event({"pthread_cond_signal", "cnd_signal"}, notify_condition<false>);
  table.event({"pthread_cond_broadcast", "cnd_broadcast"}, notify_condition<true>);
  // Calls that pass through libstdc++ end a thread's loop window, so this one must not.
  table.event({"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"}, wait_with_lock);
}

}  // namespace fencepost::checker
