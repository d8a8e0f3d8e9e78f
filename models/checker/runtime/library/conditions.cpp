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

int initialize_condition(pthread_cond_t* condition) { return begin_life(condition, pthread_cond_t{}, kCondition); }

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

int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  if (until != nullptr && !is_valid_time(until)) return EINVAL;
  use(condition);
  if (refuses_unlock(mutex)) return EPERM;
  require_one_mutex(condition, mutex);
  const std::optional<Nanoseconds> deadline = deadline_of(until);
  begin_wait(condition, {.operand = address_of(mutex), .timed = deadline.has_value()});
  const HeldLock held = unlock_mutex_to_wait(mutex);
  const bool timed_out = end_wait(condition, deadline);
  relock_mutex(mutex, held);
  if (!timed_out) return 0;
  note_expired_wait(deadline.value_or(0));
  return ETIMEDOUT;
}

int wait_untimed(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on_condition(condition, mutex, nullptr);
}

void wait_with_lock(pthread_cond_t* condition, std::unique_lock<std::mutex>* lock) {
  wait_untimed(condition, lock->mutex()->native_handle());
}

int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
  return is_clock_of_waits(clock) ? wait_on_condition(condition, mutex, until) : EINVAL;
}

template <bool kAll>
int notify_condition(pthread_cond_t* condition) {
  use(condition);
  notify_waiters(condition, kAll);
  return 0;
}

}  // namespace

void add_conditions(Interceptors& table) {
  table.plain({"pthread_cond_init", "cnd_init"}, initialize_condition);
  table.plain({"pthread_cond_destroy", "cnd_destroy"}, destroy_condition);
  table.event({"pthread_cond_wait", "cnd_wait"}, wait_untimed);
  table.event({"pthread_cond_timedwait"}, wait_on_condition);
  table.event({"pthread_cond_clockwait"}, wait_on_clock);
  table.event({"pthread_cond_signal", "cnd_signal"}, notify_condition<false>);
  table.event({"pthread_cond_broadcast", "cnd_broadcast"}, notify_condition<true>);
  // Calls that pass through libstdc++ end a thread's loop window, so this one must not.
  table.event({"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"}, wait_with_lock);
}

}  // namespace fencepost::checker
