// Unit: LinuxWaitBarrier
// No waiter passes early, and none is left asleep. One pause against two waiters.
#include "waitBarrier_linux.cpp"
#include "wait_barrier.hpp"

Pauses<LinuxWaitBarrier> pauses;

int main() {
  const auto waiter = [] { pauses.wait_for_latest(); };
  fencepost::hotspot::in_parallel([] { pauses.pause(1); }, waiter, waiter);
}
