// Unit: LinuxWaitBarrier
// arm() and a wait() that returns at once each end in a full fence. Two threads store, make that call, and load.
#include "waitBarrier_linux.cpp"
#include "wait_barrier.hpp"

int main() { expect_trailing_fences<LinuxWaitBarrier>(); }
