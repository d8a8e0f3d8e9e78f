// expect: assertion
// JDK-8388449: the regulator's request overwrites an allocation failure, so the degenerated cycle is skipped.
#include "../support/together.h"

enum { kNone, kConcurrent, kAllocationFailure };
atomic_int cause;

static void fail_to_allocate(void) { cause = kAllocationFailure; }

static void regulate(void) {
#ifdef FIXED
  atomic_compare_exchange_strong(&cause, &(int){kNone}, kConcurrent);
#else
  if (cause == kNone) cause = kConcurrent;
#endif
}

int main(void) {
  TOGETHER(fail_to_allocate, regulate);
  assert(cause == kAllocationFailure);
}
