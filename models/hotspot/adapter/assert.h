// C's header redefines assert each time. HotSpot's form, which also takes a message, must outlast it.
#include_next <assert.h>

#include "utilities/debug.hpp"

#undef assert
#define assert vmassert
