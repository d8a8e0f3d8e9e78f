// Programs that wait, each chosen by its first argument. With a second argument they are correct.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int open_;
atomic_int turn;

static void* sleep_until_open(void* unused) {
  pthread_mutex_lock(&mutex);
  while (!open_) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void* spin_until_turn(void* unused) {
  while (atomic_load(&turn) != 1) {
  }
  return unused;
}

int main(int count, char** arguments) {
  const int sleeps = strcmp(arguments[1], "sleep") == 0;
  const int correct = count > 2;
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], 0, sleeps ? sleep_until_open : spin_until_turn, 0);
  pthread_mutex_lock(&mutex);
  open_ = 1;
  pthread_mutex_unlock(&mutex);
  (correct ? pthread_cond_broadcast : pthread_cond_signal)(&changed);
  atomic_store(&turn, 1);
  if (!correct) atomic_store(&turn, 2);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
}
