// expect: assertion
// JDK-8006971: a thief reads a `bottom` that is older than its `top`. Modulo the capacity the queue looks nearly full,
// so it claims a slot that was never filled.
#include "../support/together.h"

enum { kCapacity = 8 };
atomic_uint top, bottom;
atomic_int slots[kCapacity];

static void push_two(void) {
  for (unsigned at = 0; at < 2; ++at) {
    STORE(slots[at], 1, relaxed);
    STORE(bottom, at + 1, release);
  }
}

static void steal(void) {
  unsigned at = LOAD(top, relaxed);
#ifdef FIXED
  FENCE(seq_cst);
#endif
  const unsigned size = (LOAD(bottom, acquire) - at) % kCapacity;
  if (size == 0 || size == kCapacity - 1) return;
  const int task = LOAD(slots[at], relaxed);
  if (atomic_compare_exchange_strong(&top, &at, at + 1)) assert(task == 1);
}

static void steal_two(void) {
  steal();
  steal();
}

int main(void) { TOGETHER(push_two, steal_two, steal); }
