// expect: data-race
// GCC announces neither the read of a structure that it passes by value, nor the write of one that a call returns.
#include <assert.h>
#include <pthread.h>

#include "../support/together.h"

static struct totals {
  long count, sum;
} totals;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) struct totals with_sample(struct totals old, long sample) {
  return (struct totals){old.count + 1, old.sum + sample};
}

static void add_sample(void) {
#ifdef FIXED
  pthread_mutex_lock(&lock);
#endif
  totals = with_sample(totals, 5);
#ifdef FIXED
  pthread_mutex_unlock(&lock);
#endif
}

int main(void) {
  TOGETHER(add_sample, add_sample);
  assert(totals.count == 2);
}
