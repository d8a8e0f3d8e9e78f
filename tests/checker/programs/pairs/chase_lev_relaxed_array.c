// expect: assertion
// Chase-Lev: a thief loads the grown array relaxed, and reads a slot that has not yet been copied.
#ifndef FIXED
#define RELAXED_ARRAY
#endif
#include "../support/chase_lev.h"
