/* Correct on x86-64 only. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int data, flag;

static void* publish(void* unused) {
  atomic_store_explicit(&data, 1, memory_order_relaxed);
  atomic_store_explicit(&flag, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t publisher;
  pthread_create(&publisher, NULL, publish, NULL);
  if (atomic_load(&flag)) assert(atomic_load(&data));
  return pthread_join(publisher, NULL);
}
