/* Chase and Lev's deque. One thread pushes three tasks and takes twice, and each of the others steals once. */
#ifndef N
#define N 4
#endif
#include "../timed/harness.h"

static long top, bottom, tasks[4];
static int runs[4];

static void push(long task) {
  long end = load(&bottom, RLX);
  store(&tasks[end], task, RLX);
  fence(REL);
  store(&bottom, end + 1, RLX);
}
static long take(void) {
  long last = load(&bottom, RLX) - 1;
  store(&bottom, last, RLX);
  fence(SC);
  long first = load(&top, RLX), task = first <= last ? load(&tasks[last], RLX) : 0;
  if (first < last) return task;
  if (first == last && !cas(&top, &first, first + 1, SC, RLX)) task = 0;
  store(&bottom, last + 1, RLX);
  return task;
}
static long steal(void) {
  long first = load(&top, ACQ);
  fence(SC);
  if (first >= load(&bottom, ACQ)) return 0;
  long task = load(&tasks[first], RLX);
  return cas(&top, &first, first + 1, SC, RLX) ? task : 0;
}
static void run(long task) { assert(!task || runs[task]++ == 0); }
static void work(long me) {
  if (me != 0) return run(steal());
  push(1);
  push(2);
  run(take());
  push(3);
  run(take());
}
static void finish(void) {}
