// Unit: LinuxWaitBarrier
// A late waiter neither sleeps through the next pause nor passes it. Two pauses against a thread that waits twice.
#include "waitBarrier_linux.cpp"
#include "wait_barrier.hpp"

Pauses<LinuxWaitBarrier> pauses;

int main() {
  fencepost::hotspot::in_parallel(
      [] {
        pauses.pause(1);
        pauses.pause(17);
      },
      [] {
        pauses.wait_for_latest();
        pauses.wait_for_latest();
      });
}
