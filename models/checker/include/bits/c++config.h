// Stands in front of libstdc++'s configuration, for a checked program.
#pragma GCC system_header
#include_next <bits/c++config.h>

// Compile std::string into the program, where it is instrumented, rather than take it from the library.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

// Build semaphores on sem_t, which the checker models.
#undef _GLIBCXX_USE_POSIX_SEMAPHORE
#define _GLIBCXX_USE_POSIX_SEMAPHORE 1
