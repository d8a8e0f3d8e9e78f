// What the generated programs share. It is both C and C++, and includes little so that they compile quickly.
#pragma once

#include <pthread.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#include <new>

struct Before {
  long before;
};
#endif

#define OUTLINED static __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define BYTE(lvalue, index) (((unsigned char*)&(lvalue))[index])
// On x86-64 the last six bytes are padding.
#define LONG_DOUBLE_BYTES (__LDBL_MANT_DIG__ == 64 ? 10 : sizeof(long double))

// The optimiser does not know these values, as another file could change them.
extern int zero;
extern int one;

extern int flag;
extern pthread_mutex_t mutex;

// Each makes the optimiser believe that its argument is needed, and accesses nothing.
INLINED void keep(const void* pointer) { __asm__ volatile("" : : "r"(pointer) : "memory"); }
INLINED void keep_number(long number) { __asm__ volatile("" : : "r"(number)); }

// Zeroed, and aligned for the widest vector.
OUTLINED void* allocate(size_t size) { return memset(aligned_alloc(32, (size + 31) / 32 * 32), 0, size); }
