// expect: assertion
// JDK-8273383: a push stalls between taking the tail and linking to it, while that node is popped and pushed again. The
// late link closes a cycle, and the queue looks empty. The fix reuses a node only when no push can still hold it.
#include "../support/together.h"

typedef struct Node {
  struct Node* _Atomic next;
} Node;

Node end, x = {&end}, y;
Node* _Atomic head = &x, *_Atomic tail = &x;
atomic_int pushing;

static int change(Node* _Atomic* link, Node* from, Node* to) { return atomic_compare_exchange_strong(link, &from, to); }

static void push(Node* node) {
  node->next = &end;
  Node* last = atomic_exchange(&tail, node);
  if (last == NULL || !change(&last->next, &end, node)) head = node;
}

static void push_y(void) {
  pushing = 1;
  push(&y);
  pushing = 0;
}

static void pop_and_reuse_x(void) {
  if (!change(&x.next, &end, NULL)) return;  // Only if it is the last.
  change(&head, &x, NULL);
  change(&tail, &x, NULL);
#ifdef FIXED
  while (pushing) {
  }
#endif
  push(&x);
}

int main(void) {
  TOGETHER(push_y, pop_and_reuse_x);
  assert(head != NULL && tail->next == &end);
}
