#include "mailbox.h"

static int slot, full, count;

void post(int letter, int order) {
  __atomic_store_n(&slot, letter, __ATOMIC_RELAXED);
  if (order == __ATOMIC_RELAXED) {
    __atomic_store_n(&full, 1, __ATOMIC_RELAXED);
  } else {
    __atomic_store_n(&full, 1, __ATOMIC_RELEASE);
  }
}

int collect(void) {
  return __atomic_load_n(&full, __ATOMIC_ACQUIRE) ? __atomic_load_n(&slot, __ATOMIC_RELAXED) : EMPTY;
}

void count_in_assembly(void) {
#ifdef __x86_64__
  __asm__ volatile("lock incl %0" : "+m"(count));
#else
  __asm__ volatile("str wzr, %0" : "=Q"(count));
#endif
}
