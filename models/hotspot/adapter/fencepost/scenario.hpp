// What scenarios share. It is optional, and compiles faster than <thread>.
#pragma once

#include <pthread.h>

#include "runtime/atomic.hpp"

namespace fencepost::hotspot {

/// Runs the first function on this thread, which is the VM thread, and each other on a new one. Joins them all.
void in_parallel(auto first, auto... others) {
  const auto start = []<class Function>(Function& function) {
    const auto routine = [](void* argument) -> void* {
      (*static_cast<Function*>(argument))();
      return nullptr;
    };
    pthread_t thread;
    pthread_create(&thread, nullptr, routine, &function);
    return thread;
  };
  const pthread_t threads[] = {start(others)...};
  first();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

/// A number that is copied with relaxed atomics, for containers that read an element early and may then discard it.
class RelaxedSlot {
 public:
  RelaxedSlot(int value = 0) : _value(value) {}
  RelaxedSlot(const RelaxedSlot& other) : _value(other) {}
  FENCEPOST_INLINE void operator=(const RelaxedSlot& other) { Atomic::store(&_value, int{other}); }
  FENCEPOST_INLINE operator int() const { return Atomic::load(&_value); }

 private:
  int _value;
};

}  // namespace fencepost::hotspot
