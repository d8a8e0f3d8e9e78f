/* Michael and Scott's queue. Even threads enqueue, and odd ones dequeue. */
#ifndef N
#define N 5
#endif
#include "../timed/harness.h"

struct node {
  struct node* next;
  long value;
};
static struct node dummy, nodes[N], *head = &dummy, *tail = &dummy;
static long got[N];

static void enqueue(struct node* node) {
  for (;;) {
    struct node *last = load(&tail, ACQ), *next = load(&last->next, ACQ);
    if (last != load(&tail, ACQ)) continue;
    if (next) {
      cas(&tail, &last, next, REL, RLX);
    } else if (cas(&last->next, &next, node, REL, RLX)) {
      cas(&tail, &last, node, REL, RLX);
      return;
    }
  }
}
static long dequeue(void) {
  for (;;) {
    struct node *first = load(&head, ACQ), *last = load(&tail, ACQ), *next = load(&first->next, ACQ);
    if (first != load(&head, ACQ)) continue;
    if (!next) return 0;
    if (first == last) {
      cas(&tail, &last, next, REL, RLX);
      continue;
    }
    long value = next->value;
    if (cas(&head, &first, next, REL, RLX)) return value;
  }
}
static void work(long me) {
  nodes[me].value = me + 1;
  if (me % 2 == 0) {
    enqueue(&nodes[me]);
  } else {
    got[me] = dequeue();
  }
}
static void finish(void) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) assert(!got[i] || got[i] != got[j]);
  }
}
