// expect: assertion
// Chase-Lev: with unsigned indices, take on a new deque wraps the bottom, and finds a task.
#ifndef FIXED
#define UNSIGNED_INDICES
#endif
#include "../support/chase_lev.h"
