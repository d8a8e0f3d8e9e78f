/* Vyukov's bounded queue, of two cells. Even threads enqueue, the first of them twice, and odd ones dequeue. */
#ifndef N
#define N 6
#endif
#include "../timed/harness.h"

static struct {
  unsigned turn;
  long value;
} cells[2] = {{0, 0}, {1, 0}};
static unsigned back, front;

/* Claims the next position, once its cell's turn is `lead` ahead of it. Returns -1 if the cell is behind. */
static int claim(unsigned* counter, unsigned lead) {
  unsigned at = load(counter, RLX);
  for (;;) {
    int ahead = (int)(load(&cells[at % 2].turn, ACQ) - at - lead);
    if (ahead < 0) return -1;
    if (ahead > 0) {
      at = load(counter, RLX);
    } else if (cas(counter, &at, at + 1, RLX, RLX)) {
      return (int)at;
    }
  }
}
static void enqueue(long value) {
  int at = claim(&back, 0);
  if (at < 0) return;
  cells[at % 2].value = value;
  store(&cells[at % 2].turn, at + 1, REL);
}
static void dequeue(void) {
  int at = claim(&front, 1);
  if (at < 0) return;
  assert(cells[at % 2].value > 0);
  store(&cells[at % 2].turn, at + 2, REL);
}
static void work(long me) {
  me % 2 == 0 ? enqueue(me + 1) : dequeue();
  if (me == 0) enqueue(N);
}
static void finish(void) {}
