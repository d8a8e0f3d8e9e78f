// expect: assertion
// C11's own threads, locks and atomics. A weak compare-exchange outside a loop may fail for no reason.
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static atomic_int owner;
static int finished;

static int work(void* unused) {
  int nobody = 0;
#ifdef FIXED
  const int won = atomic_compare_exchange_strong(&owner, &nobody, 1);
#else
  const int won = atomic_compare_exchange_weak(&owner, &nobody, 1);
#endif
  mtx_lock(&lock);
  ++finished;
  cnd_signal(&changed);
  mtx_unlock(&lock);
  return won;
}

int main(void) {
  thrd_t threads[2];
  int wins[2];
  mtx_init(&lock, mtx_plain);
  cnd_init(&changed);
  for (int i = 0; i < 2; i++) thrd_create(&threads[i], work, NULL);
  mtx_lock(&lock);
  while (finished < 2) cnd_wait(&changed, &lock);
  mtx_unlock(&lock);
  for (int i = 0; i < 2; i++) thrd_join(threads[i], &wins[i]);
  assert(wins[0] + wins[1] == 1);
}
