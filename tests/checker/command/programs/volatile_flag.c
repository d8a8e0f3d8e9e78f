/* A race in C, and correct if volatile accesses are relaxed atomics. */
#include <pthread.h>

volatile int flag;

static void* raise_flag(void* unused) {
  flag = 1;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, raise_flag, 0);
  flag = 2;
  return pthread_join(thread, 0);
}
