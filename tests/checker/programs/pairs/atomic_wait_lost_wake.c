// expect: deadlock
// libc++'s issue 109290: the notifier bumps the version with release and then reads the count of waiters. Both sides
// can read old values, so it skips the wake while the waiter sleeps. The checker's futex has the barrier that the fix
// adds on the waiter's side.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/together.h"

#ifdef FIXED
#define BUMP_ORDER memory_order_seq_cst
#else
#define BUMP_ORDER memory_order_release
#endif

atomic_int version, waiters;

static void wait_for_change(void) {
  ++waiters;
  while (LOAD(version, acquire) == 0) syscall(SYS_futex, &version, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
  --waiters;
}

static void notify(void) {
  atomic_fetch_add_explicit(&version, 1, BUMP_ORDER);
  if (waiters != 0) syscall(SYS_futex, &version, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

int main(void) { TOGETHER(wait_for_change, notify); }
