// Unit: GenericWaitBarrier
// A late waiter neither sleeps through the next pause nor passes it. Two pauses against a thread that waits twice.
#include "utilities/waitBarrier_generic.cpp"
#include "wait_barrier.hpp"

Pauses<GenericWaitBarrier> pauses;

int main() {
  fencepost::hotspot::in_parallel(
      [] {
        pauses.pause(1);
        pauses.pause(17);  // Shares its cell with tag 1.
      },
      [] {
        pauses.wait_for_latest();
        pauses.wait_for_latest();
      });
}
