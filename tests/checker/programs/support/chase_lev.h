// A Chase-Lev deque of one slot that can grow once. Each chase_lev_*.c turns on one of three published faults.
#pragma once

#include "together.h"

#ifdef UNSIGNED_INDICES
typedef unsigned Index;
#else
typedef int Index;
#endif

typedef struct {
  atomic_int size;
  atomic_int slots[2];
} Array;

enum { kNothing = -1 };
Array small = {1}, large = {1};
Array* _Atomic array = &small;
_Atomic Index top, bottom;

static atomic_int* slot(Array* in, Index at) { return &in->slots[at % LOAD(in->size, relaxed)]; }

static inline void push(int task) {
  const Index end = LOAD(bottom, relaxed), first = LOAD(top, acquire);
  Array* into = LOAD(array, relaxed);
  if (end - first == LOAD(into->size, relaxed)) {
    STORE(large.size, 2, relaxed);
    STORE(*slot(&large, first), LOAD(*slot(into, first), relaxed), relaxed);
    STORE(array, &large, release);
#ifndef KEEPS_OLD_ARRAY
    into = &large;
#endif
  }
  STORE(*slot(into, end), task, relaxed);
  STORE(bottom, end + 1, release);
}

static inline int steal(void) {
  Index first = LOAD(top, acquire);
  FENCE(seq_cst);
  if (first >= LOAD(bottom, acquire)) return kNothing;
#ifdef RELAXED_ARRAY
  Array* from = LOAD(array, relaxed);
#else
  Array* from = LOAD(array, acquire);
#endif
  const int task = LOAD(*slot(from, first), relaxed);
  return atomic_compare_exchange_strong(&top, &first, first + 1) ? task : kNothing;
}

static inline int take(void) {
  const Index last = LOAD(bottom, relaxed) - 1;
  STORE(bottom, last, release);
  FENCE(seq_cst);
  Index first = LOAD(top, acquire);
  int task = first <= last ? LOAD(*slot(LOAD(array, relaxed), last), relaxed) : kNothing;
  if (first < last) return task;
  if (first == last && !atomic_compare_exchange_strong(&top, &first, first + 1)) task = kNothing;
  STORE(bottom, last + 1, release);
  return task;
}

// The deque is used while empty, and then grows under a thief.
static void own(void) {
  int task = take();
  assert(task == kNothing);
  push(1);
  push(2);
  task = take();
  assert(task == 2);
}

static void thieve(void) {
  const int task = steal();
  assert(task == kNothing || task == 1);
}

int main(void) { TOGETHER(own, thieve); }
