// expect: data-race
// A key's destructor runs when a thread ends by pthread_exit, in a thread that another thread started.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static int freed;

static void release(void* block) {
  free(block);
#ifdef FIXED
  __sync_fetch_and_add(&freed, 1);
#else
  ++freed;
#endif
}

static void make_key(void) { pthread_key_create(&key, release); }

static void* work(void* nested) {
  pthread_t child;
  if (nested) pthread_create(&child, NULL, work, NULL);
  pthread_once(&once, make_key);
  pthread_setspecific(key, malloc(8));
  if (nested) pthread_join(child, NULL);
  pthread_exit(&key);
}

int main(void) {
  pthread_t threads[2];
  void* result;
  pthread_create(&threads[0], NULL, work, &key);
  pthread_create(&threads[1], NULL, work, NULL);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], &result);
  assert(result == &key && freed == 3);
}
