/* Store buffering, in C: all four orders are needed, and x86-64 shows it for the stores. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int x, y;
int seen;

static void* other(void* unused) {
  atomic_store(&x, 1);     // @store
  seen = atomic_load(&y);  // @load
  return unused;
}

#ifndef ALL_USED
void unused(void) {
  int expected = 0;
  atomic_compare_exchange_weak_explicit(&x, &expected, 1, memory_order_release, memory_order_relaxed);  // @unused
}
#endif

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, other, 0);
  y = 1;
  const int mine = atomic_load_explicit(&x, memory_order_seq_cst);
  pthread_join(thread, 0);
  assert(mine + seen > 0);
}
