/* The flag publishes data. */
#include <assert.h>
#include <pthread.h>

#include "include/flag.h"

atomic_int flag;
int data;

static void* produce(void* unused) {
  data = 1;
  raise_flag(&flag);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, produce, 0);
  if (is_raised(&flag)) assert(data == 1);
  return pthread_join(thread, 0);
}
