// Unit: GenericWaitBarrier
// No waiter passes early, and none is left asleep. One pause against two waiters.
#include "utilities/waitBarrier_generic.cpp"
#include "wait_barrier.hpp"

Pauses<GenericWaitBarrier> pauses;

int main() {
  const auto waiter = [] { pauses.wait_for_latest(); };
  fencepost::hotspot::in_parallel([] { pauses.pause(1); }, waiter, waiter);
}
