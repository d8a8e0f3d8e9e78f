// expect: assertion
// Chase-Lev: push goes on with the old array after growing, so the task is lost.
#ifndef FIXED
#define KEEPS_OLD_ARRAY
#endif
#include "../support/chase_lev.h"
