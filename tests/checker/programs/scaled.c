/* 120 executions, each of about EVENTS atomic operations and over BYTES of plain data. */
#include <assert.h>
#include <pthread.h>

#ifndef EVENTS
#define EVENTS 10
#endif
#ifndef BYTES
#define BYTES 40
#endif

enum { THREADS = 5, WORDS = BYTES / THREADS / sizeof(long) };
static int turns, own[THREADS];
static long data[THREADS][WORDS];

static void* work(void* argument) {
  const long me = (long)argument;
  const int turn = __atomic_fetch_add(&turns, 1, __ATOMIC_ACQ_REL);
  for (int i = 0; i < EVENTS / THREADS; i++) __atomic_fetch_add(&own[me], 1, __ATOMIC_RELAXED);
  for (int i = 0; i < WORDS; i++) data[me][i] = turn + 1;
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void*)i);
  for (long i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert(data[0][0] != 0);
}
