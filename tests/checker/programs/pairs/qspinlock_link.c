// expect: livelock
// Linux's qspinlock before 95bcade33a8a: a waiter links its node with a relaxed store, so its own late `locked = 0` can
// overwrite the hand-over.
#include "../support/together.h"

typedef struct Node {
  struct Node* _Atomic next;
  atomic_int locked;
} Node;

Node holder, waiter;
Node* _Atomic tail = &holder;

static void lock(void) {
  STORE(waiter.locked, 0, relaxed);
  Node* previous = atomic_exchange_explicit(&tail, &waiter, memory_order_release);
#ifdef FIXED
  STORE(previous->next, &waiter, release);
#else
  STORE(previous->next, &waiter, relaxed);
#endif
  while (!LOAD(waiter.locked, acquire)) {
  }
}

static void hand_over(void) {
  Node* next;
  while ((next = LOAD(holder.next, acquire)) == NULL) {
  }
  STORE(next->locked, 1, release);
}

int main(void) { TOGETHER(lock, hand_over); }
