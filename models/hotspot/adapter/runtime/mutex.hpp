// HotSpot's Mutex and Monitor, on POSIX's, with no ranks and no safepoint checks.
#pragma once

#include <pthread.h>

#include "runtime/thread.hpp"

class Mutex {
 public:
  enum Rank { event, service, tty, oopstorage, leaf, nosafepoint, safepoint, nonleaf };
  enum SafepointCheckFlag { _safepoint_check_flag, _no_safepoint_check_flag };
  enum SafepointCheckRequired { _safepoint_check_never, _safepoint_check_sometimes, _safepoint_check_always };

  explicit constexpr Mutex(auto...) {}
  NONCOPYABLE(Mutex);

  void lock() {
    pthread_mutex_lock(&_mutex);
    held() = true;
  }
  bool try_lock() { return pthread_mutex_trylock(&_mutex) == 0 && (held() = true); }
  void unlock() {
    held() = false;
    pthread_mutex_unlock(&_mutex);
  }
  void lock_without_safepoint_check() { lock(); }
  bool owned_by_self() const { return _held[Thread::current_index()]; }
  /// HotSpot asks only in asserts, of locks that it holds.
  bool is_locked() const { return owned_by_self(); }

 protected:
  pthread_mutex_t _mutex = PTHREAD_MUTEX_INITIALIZER;

 private:
  bool& held() { return _held[Thread::current_index()]; }

  bool _held[Thread::kMost] = {};  // One for each thread, so that asking orders nothing and races with nothing.
};

namespace fencepost::hotspot {

/// How many more of this thread's waits may end with no notification, by a time-out or spuriously. Negative for all.
inline thread_local int early_wakeups_left = -1;

}  // namespace fencepost::hotspot

class Monitor : public Mutex {
 public:
  using Mutex::Mutex;

  /// Returns whether the wait timed out.
  FENCEPOST_INLINE bool wait(int64_t milliseconds = 0) {
    using fencepost::hotspot::early_wakeups_left;
    assert(owned_by_self(), "wait() needs the lock");
    const uint before = _notifications;
    if (early_wakeups_left == 0) {
      while (_notifications == before) sleep(0);
      return false;
    }
    const bool timed_out = sleep(milliseconds);
    if (early_wakeups_left > 0 && _notifications == before) --early_wakeups_left;
    return timed_out;
  }
  bool wait_without_safepoint_check(int64_t milliseconds = 0) { return wait(milliseconds); }

  void notify() {
    assert(owned_by_self(), "notify() needs the lock");
    ++_notifications;
    pthread_cond_signal(&_condition);
  }
  void notify_all() {
    assert(owned_by_self(), "notify_all() needs the lock");
    ++_notifications;
    pthread_cond_broadcast(&_condition);
  }

 private:
  FENCEPOST_INLINE bool sleep(int64_t milliseconds) {
    static constexpr timespec kDeadline{INT32_MAX, 0};
    if (milliseconds != 0) return pthread_cond_timedwait(&_condition, &_mutex, &kDeadline) == ETIMEDOUT;
    pthread_cond_wait(&_condition, &_mutex);
    return false;
  }

  pthread_cond_t _condition = PTHREAD_COND_INITIALIZER;
  uint _notifications = 0;
};
