// libc++'s plain mutexes and its condition variable, which are POSIX's, and call_once.
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <system_error>

#include "hooks.hpp"

namespace {

void throw_on_error(int error, const char* what) {
  if (error != 0) std::__throw_system_error(error, what);
}

}  // namespace

void std::mutex::lock() { throw_on_error(pthread_mutex_lock(native_handle()), "mutex lock failed"); }
bool std::mutex::try_lock() noexcept { return pthread_mutex_trylock(native_handle()) == 0; }
void std::mutex::unlock() noexcept { pthread_mutex_unlock(native_handle()); }

std::recursive_mutex::recursive_mutex() : __m_(PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP) {}
std::recursive_mutex::~recursive_mutex() { pthread_mutex_destroy(native_handle()); }
void std::recursive_mutex::lock() {
  throw_on_error(pthread_mutex_lock(native_handle()), "recursive_mutex lock failed");
}
bool std::recursive_mutex::try_lock() noexcept { return pthread_mutex_trylock(native_handle()) == 0; }
void std::recursive_mutex::unlock() noexcept { pthread_mutex_unlock(native_handle()); }

std::condition_variable::~condition_variable() { pthread_cond_destroy(native_handle()); }
void std::condition_variable::notify_one() noexcept { pthread_cond_signal(native_handle()); }
void std::condition_variable::notify_all() noexcept { pthread_cond_broadcast(native_handle()); }

void std::condition_variable::wait(unique_lock<mutex>& lock) noexcept {
  if (!lock.owns_lock()) throw_on_error(EPERM, "condition_variable::wait: mutex not locked");
  pthread_cond_wait(native_handle(), lock.mutex()->native_handle());
}

void std::condition_variable::__do_timed_wait(unique_lock<mutex>& lock,
                                              chrono::sys_time<chrono::nanoseconds> deadline) noexcept {
  if (!lock.owns_lock()) throw_on_error(EPERM, "condition_variable::timed wait: mutex not locked");
  const auto time = std::max<chrono::nanoseconds::rep>(deadline.time_since_epoch().count(), 0);
  const timespec until{time / nano::den, time % nano::den};
  pthread_cond_timedwait(native_handle(), lock.mutex()->native_handle(), &until);
}

// The header has already tested the flag with an acquire load.
void std::__call_once(volatile once_flag::_State_type& flag, void* argument, void (*function)(void*)) {
  for (;; __fencepost_wait_in_library()) {
    once_flag::_State_type state = once_flag::_Unset;
    if (__atomic_compare_exchange_n(&flag, &state, once_flag::_Pending, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
      break;
    if (state == once_flag::_Complete) return;
  }
  try {
    function(argument);
  } catch (...) {
    __atomic_store_n(&flag, once_flag::_Unset, __ATOMIC_RELEASE);  // The next caller tries again.
    throw;
  }
  __atomic_store_n(&flag, once_flag::_Complete, __ATOMIC_RELEASE);
}
