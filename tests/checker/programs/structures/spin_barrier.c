/* A sense-reversing barrier, passed three times. */
#ifndef N
#define N 4
#endif
#include "../timed/harness.h"

static int arrived, sense, cells[N];

static void meet(int next) {
  if (fetch_add(&arrived, 1, ACQ_REL) == N - 1) {
    store(&arrived, 0, RLX);
    store(&sense, next, REL);
    return;
  }
  while (load(&sense, ACQ) != next) {
  }
}
static void work(long me) {
  cells[me] = 1;
  meet(1);
  assert(cells[(me + 1) % N] == 1);
  meet(0);
  cells[me] = 2;
  meet(1);
}
static void finish(void) {}
