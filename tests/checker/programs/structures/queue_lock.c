/* Mellor-Crummey and Scott's lock around a plain counter. */
#ifndef N
#define N 5
#endif
#include "../timed/harness.h"

struct waiter {
  struct waiter* next;
  int granted;
};
static struct waiter waiters[N], *tail;
static int inside;

static void work(long me) {
  struct waiter *self = &waiters[me], *before = exchange(&tail, self, ACQ_REL);
  if (before) {
    store(&before->next, self, REL);
    while (!load(&self->granted, ACQ)) {
    }
  }
  inside++;
  struct waiter *next = load(&self->next, ACQ), *expected = self;
  if (!next && cas(&tail, &expected, (struct waiter*)NULL, REL, RLX)) return;
  while (!next) next = load(&self->next, ACQ);
  store(&next->granted, 1, REL);
}
static void finish(void) { assert(inside == N); }
