// expect: deadlock|livelock
// JDK-8256658: a worker that counts as evacuating waits for a compiled method's lock, whose holder has run out of
// memory and waits for that count to reach zero. The fix takes the lock outside the scope.
#include "../support/together.h"

pthread_mutex_t method_lock = PTHREAD_MUTEX_INITIALIZER;
atomic_int evacuating;

static void evacuate_method(void) {
#ifdef FIXED
  pthread_mutex_lock(&method_lock);
  ++evacuating;
#else
  ++evacuating;
  pthread_mutex_lock(&method_lock);
#endif
  --evacuating;
  pthread_mutex_unlock(&method_lock);
}

static void run_out_of_memory(void) {
  pthread_mutex_lock(&method_lock);
  while (evacuating != 0) {
  }
  pthread_mutex_unlock(&method_lock);
}

int main(void) { TOGETHER(evacuate_method, run_out_of_memory); }
