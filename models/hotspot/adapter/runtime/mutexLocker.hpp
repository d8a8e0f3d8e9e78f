// The lock scopes, and the global locks that the bundled units use.
#pragma once

#include "runtime/mutex.hpp"

#define assert_lock_strong(lock) assert((lock)->owned_by_self(), "the lock must be held")

class MutexLocker {
 public:
  explicit MutexLocker(Mutex* mutex, Mutex::SafepointCheckFlag = {}) : _mutex(mutex) {
    if (_mutex != nullptr) _mutex->lock();
  }
  ~MutexLocker() {
    if (_mutex != nullptr) _mutex->unlock();
  }

 protected:
  Mutex* const _mutex;
};

class MonitorLocker : public MutexLocker {
 public:
  explicit MonitorLocker(Monitor* monitor, Mutex::SafepointCheckFlag = {}) : MutexLocker(monitor) {}

  FENCEPOST_INLINE bool wait(int64_t milliseconds = 0) { return monitor()->wait(milliseconds); }
  void notify() { monitor()->notify(); }
  void notify_all() { monitor()->notify_all(); }

 private:
  Monitor* monitor() const { return static_cast<Monitor*>(_mutex); }
};

class MutexUnlocker {
 public:
  explicit MutexUnlocker(Mutex* mutex, Mutex::SafepointCheckFlag = {}) : _mutex(mutex) { _mutex->unlock(); }
  ~MutexUnlocker() { _mutex->lock(); }

 private:
  Mutex* const _mutex;
};

inline Monitor STS_monitor;
inline Monitor* const STS_lock = &STS_monitor;
