// expect: data-race
// moodycamel's concurrentqueue, its issue 404: the last consumer of a block recycles it without acquiring the other's
// read, which then races with the producer's next write.
#include "../support/together.h"

#ifdef FIXED
#define COUNT_ORDER memory_order_acq_rel
#else
#define COUNT_ORDER memory_order_release
#endif

int block[2] = {1, 1};
atomic_int dequeued, recycled;

static void consume(int slot) {
  assert(block[slot] == 1);
  if (atomic_fetch_add_explicit(&dequeued, 1, COUNT_ORDER) == 1) STORE(recycled, 1, release);
}

static void consume_first(void) { consume(0); }
static void consume_second(void) { consume(1); }

static void produce(void) {
  if (LOAD(recycled, acquire)) block[0] = block[1] = 2;
}

int main(void) { TOGETHER(consume_first, consume_second, produce); }
