// HotSpot's Semaphore, on POSIX's.
#pragma once

#include <semaphore.h>

#include "memory/allocation.hpp"

class Semaphore {
 public:
  Semaphore(uint permits = 0) { sem_init(&_semaphore, 0, permits); }
  ~Semaphore() { sem_destroy(&_semaphore); }
  NONCOPYABLE(Semaphore);

  void signal(uint count = 1) {
    for (uint i = 0; i < count; ++i) sem_post(&_semaphore);
  }
  void wait() { sem_wait(&_semaphore); }
  bool trywait() { return sem_trywait(&_semaphore) == 0; }

 private:
  sem_t _semaphore;
};
