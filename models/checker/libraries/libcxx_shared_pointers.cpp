// The parts of libc++'s shared_ptr that are not in its headers. A count is one less than the number of owners.
#include <pthread.h>

#include <cstdint>
#include <memory>

void std::__shared_weak_count::__release_weak() noexcept {
  // The last owner needs no update, since nobody is left who could make another.
  const bool is_last = __atomic_load_n(&__shared_weak_owners_, __ATOMIC_ACQUIRE) == 0;
  if (is_last || __atomic_fetch_sub(&__shared_weak_owners_, 1, __ATOMIC_ACQ_REL) == 0) __on_zero_shared_weak();
}

std::__shared_weak_count* std::__shared_weak_count::lock() noexcept {
  long count = __atomic_load_n(&__shared_owners_, __ATOMIC_SEQ_CST);
  while (count >= 0 &&
         !__atomic_compare_exchange_n(&__shared_owners_, &count, count + 1, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  return count >= 0 ? this : nullptr;
}

// atomic_load and the like lock a mutex that the pointer's address picks. The object here is only a name for it.
std::__sp_mut& std::__get_sp_mut(const void* pointer) {
  constexpr std::uintptr_t kMutexes = 61;
  static pthread_mutex_t mutexes[kMutexes];
  return reinterpret_cast<__sp_mut&>(mutexes[reinterpret_cast<std::uintptr_t>(pointer) % kMutexes]);
}

void std::__sp_mut::lock() noexcept { pthread_mutex_lock(reinterpret_cast<pthread_mutex_t*>(this)); }
void std::__sp_mut::unlock() noexcept { pthread_mutex_unlock(reinterpret_cast<pthread_mutex_t*>(this)); }
