/* Threads push heap buffers on a CAS list; thread 0 also drains it. */
#ifndef N
#define N 6
#endif
#include "harness.h"

struct buffer {
  long value;
  struct buffer* next;
};
static struct buffer* head;
static long sum;

static void drain(void) {
  struct buffer* b = exchange(&head, (struct buffer*)NULL, ACQ);
  while (b) {
    struct buffer* next = b->next;
    sum += b->value;
    free(b);
    b = next;
  }
}
static void work(long me) {
  struct buffer *b = (struct buffer*)malloc(sizeof *b), *top;
  b->value = me + 1;
  do {
    top = load(&head, RLX);
    b->next = top;
  } while (!cas(&head, &top, b, REL, RLX));
  if (me == 0) drain();
}
static void finish(void) {
  drain();
  assert(sum == N * (N + 1) / 2);
}
