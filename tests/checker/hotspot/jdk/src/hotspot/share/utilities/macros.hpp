// This tree is not a JDK. It holds two small classes of our own, with the interfaces that the bundled scenarios use.
#pragma once

#ifdef ASSERT
#define DEBUG_ONLY(code) code
#else
#define DEBUG_ONLY(code)
#endif
