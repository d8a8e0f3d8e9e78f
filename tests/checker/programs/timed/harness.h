/* Starts N threads on work(index), joins them, then calls finish(). Valid as C and as C++. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#define RLX __ATOMIC_RELAXED
#define ACQ __ATOMIC_ACQUIRE
#define REL __ATOMIC_RELEASE
#define ACQ_REL __ATOMIC_ACQ_REL
#define SC __ATOMIC_SEQ_CST
#define load __atomic_load_n
#define store __atomic_store_n
#define exchange __atomic_exchange_n
#define fetch_add __atomic_fetch_add
#define fence __atomic_thread_fence
#define cas(at, expected, desired, success, failure) \
  __atomic_compare_exchange_n(at, expected, desired, 0, success, failure)

static void work(long me);
static void finish(void);

static void* start(void* me) {
  work((long)me);
  return NULL;
}

int main(void) {
  pthread_t threads[N];
  for (long i = 0; i < N; i++) pthread_create(&threads[i], NULL, start, (void*)i);
  for (long i = 0; i < N; i++) pthread_join(threads[i], NULL);
  finish();
  return 0;
}
