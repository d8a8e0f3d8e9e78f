// The input chooses what each of five threads does. The fault needs one particular input, and a stale read.
#include <assert.h>
#include <fencepost_input.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#ifdef FIXED
#define PUBLISH memory_order_release
#else
#define PUBLISH memory_order_relaxed
#endif

enum { kThreads = 5 };
atomic_int data, flag, noise;

static void* play(void* argument) {
  const int move = fencepost_input((unsigned char)(uintptr_t)argument) % 8;
  atomic_fetch_add_explicit(&noise, 1, memory_order_relaxed);
  if (move == 6) {
    atomic_store_explicit(&data, 1, memory_order_relaxed);
    atomic_store_explicit(&flag, 1, PUBLISH);
  }
  if (move == 7 && atomic_load_explicit(&flag, memory_order_acquire)) {
    assert(atomic_load_explicit(&data, memory_order_relaxed));  // @fault
  }
  return 0;
}

int main(void) {
  pthread_t threads[kThreads];
  for (uintptr_t i = 0; i < kThreads; ++i) pthread_create(&threads[i], 0, play, (void*)i);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], 0);
}
