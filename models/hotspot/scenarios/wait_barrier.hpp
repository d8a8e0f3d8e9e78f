// Uses a wait barrier as a safepoint does: arm, publish the tag, work, disarm.
#pragma once

#include "fencepost/scenario.hpp"
#include "utilities/waitBarrier.hpp"

template <class Implementation>
class Pauses {
 public:
  /// Only arm()'s trailing fence orders the tag after the arming.
  void pause(int tag) {
    _barrier.arm(tag);
    Atomic::store(&_published, tag);
    Atomic::store(&_finished, tag);
    OrderAccess::release();  // As in a safepoint's end: the futex barrier has no leading fence.
    _barrier.disarm();
  }

  void wait_for_latest() {
    const int tag = Atomic::load_acquire(&_published);
    if (tag == 0) return;
    _barrier.wait(tag);
    OrderAccess::acquire();  // As in a safepoint's block: a futex waiter has no fence after its last load.
    guarantee(Atomic::load(&_finished) >= tag, "wait() returns only after disarm()");
  }

 private:
  WaitBarrierType<Implementation> _barrier{Thread::current()};
  volatile int _published = 0;
  volatile int _finished = 0;
};

template <class Implementation>
void expect_trailing_fences() {
  WaitBarrierType<Implementation> barrier(Thread::current());
  volatile bool arming = false;
  volatile bool waiting = false;
  bool owner_saw = false;
  bool waiter_saw = false;
  fencepost::hotspot::in_parallel(
      [&] {
        arming = true;
        barrier.arm(1);
        owner_saw = waiting;
      },
      [&] {
        waiting = true;
        barrier.wait(2);
        waiter_saw = arming;
      });
  barrier.disarm();
  guarantee(owner_saw || waiter_saw, "one thread at least sees the other's store");
}
