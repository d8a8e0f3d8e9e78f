// expect: assertion
// JDK-8279294: a pop that finds the head's link cleared by a rival says "empty", though another node was queued
// throughout. The fix takes that for a lost race.
#include "../support/together.h"

typedef struct Node {
  struct Node* _Atomic next;
} Node;

Node c, b = {&c}, a = {&b};
Node* _Atomic head = &a;

static Node* pop(void) {
  for (;;) {
    Node* first = head;
    Node* next = first->next;
#ifndef FIXED
    if (next == NULL) return NULL;
#endif
    if (next != NULL && atomic_compare_exchange_strong(&head, &first, next)) {
      first->next = NULL;
      return first;
    }
  }
}

static void take_one(void) {
  const Node* node = pop();
  assert(node != NULL);
}

int main(void) { TOGETHER(take_one, take_one); }
