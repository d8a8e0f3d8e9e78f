/* Correct as written. Each macro chooses what a weaker order leads to. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int data[2], ready[2], count;

static inline int get(atomic_int* from) { return atomic_load_explicit(from, memory_order_relaxed); }
static inline void put(atomic_int* to) { atomic_store_explicit(to, 1, memory_order_relaxed); }

static inline int is_ready(int which) {
  return atomic_load_explicit(&ready[which], memory_order_acquire);  // @acquire
}

static void publish(int which) {
  put(&data[which]);
  atomic_store_explicit(&ready[which], 1, memory_order_release);
}

static void* count_up(void* unused) {
  for (int round = 0; round < 8; ++round) atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
  return unused;
}

static void* other(void* unused) {
#ifdef LOAD_BUFFERING
  const int seen = atomic_load_explicit(&data[0], memory_order_acquire);  // @buffered
  put(&data[1]);
  assert(seen <= 1);
#else
  publish(0);
  publish(1);
#endif
  return unused;
}

int main(void) {
  pthread_t threads[8];
  pthread_create(&threads[0], 0, other, 0);
#if defined(FAILED_CAS)
  int expected = 0;
  atomic_compare_exchange_strong_explicit(ready, &expected, 2, memory_order_acquire, memory_order_acquire);  // @cas
  assert(expected == 0 || get(&data[0]));
#elif defined(LOAD_BUFFERING)
  const int seen = get(&data[1]);
  atomic_store_explicit(&data[0], 1, memory_order_release);
  assert(seen <= 1);
#elif defined(SECOND_COPY)
  /* The second call is reached only once the first is weakened, and fails only if it is weakened too. */
  if (is_ready(0) && !get(&data[0]) && is_ready(1)) assert(get(&data[1]));
#elif defined(EXPLODES)
  count_up(0);
  if (is_ready(0) && !get(&data[0])) {
    for (int i = 1; i < 8; ++i) pthread_create(&threads[i], 0, count_up, 0);
    for (int i = 1; i < 8; ++i) pthread_join(threads[i], 0);
  }
#endif
  return pthread_join(threads[0], 0);
}
