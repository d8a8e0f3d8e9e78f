// Workers that take tasks until TaskTerminator lets them go. A counter stands for the queues.
//
// Assumes: gc/shared/taskTerminator.cpp, offer_termination(): the spin master looks for tasks once before it sleeps,
//   and at most one of a thread's sleeps ends with no notification. HotSpot repeats both without limit.
#pragma once

#include "fencepost/scenario.hpp"
#include "gc/shared/taskTerminator.cpp"

class Tasks : public TaskQueueSetSuper {
 public:
  void add() { Atomic::inc(&_count, memory_order_relaxed); }
  bool take() { return Atomic::cmpxchg(&_count, 1u, 0u, memory_order_relaxed) == 1; }
  uint tasks() const override { return Atomic::load(&_count); }
  DEBUG_ONLY(void assert_empty() const override { assert(tasks() == 0, "no task is left"); })

 private:
  volatile uint _count = 0;
};

inline Tasks tasks;
inline int results[3];  // Plain, so leaving before another worker has finished is a data race.

inline void work_until_done(TaskTerminator& terminator, int worker, int expected, int early_wakeups) {
  fencepost::hotspot::early_wakeups_left = early_wakeups;
  do {
    if (tasks.take()) ++results[worker];
  } while (!terminator.offer_termination());
  guarantee(results[0] + results[1] + results[2] == expected, "no worker leaves before all work is done");
}
