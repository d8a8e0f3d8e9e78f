/* A spin lock that counts its readers. Two threads write, and the others read. */
#ifndef N
#define N 5
#endif
#include "../timed/harness.h"

static int holders, data;

static void work(long me) {
  for (;;) {
    int seen = me < 2 ? 0 : load(&holders, RLX);
    if (seen >= 0 && cas(&holders, &seen, me < 2 ? -1 : seen + 1, ACQ, RLX)) break;
  }
  if (me < 2) {
    data++;
    store(&holders, 0, REL);
  } else {
    assert(data <= 2);
    __atomic_fetch_sub(&holders, 1, REL);
  }
}
static void finish(void) { assert(data <= 2); }
