// Unit: GenericWaitBarrier
// arm() and a wait() that returns at once each end in a full fence. Two threads store, make that call, and load.
#include "utilities/waitBarrier_generic.cpp"
#include "wait_barrier.hpp"

int main() { expect_trailing_fences<GenericWaitBarrier>(); }
