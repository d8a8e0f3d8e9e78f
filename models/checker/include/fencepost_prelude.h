/* Included before every checked source file, so that nothing in it escapes the checker. Valid as C and as C++. */
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif
void __fencepost_next_cas_is_weak(void) __attribute__((__nothrow__));
int __fencepost_cas_succeeded(void) __attribute__((__nothrow__));
void* __fencepost_memcpy(void*, const void*, __SIZE_TYPE__) __asm__("memcpy") __attribute__((__nothrow__));
void* __fencepost_memmove(void*, const void*, __SIZE_TYPE__) __asm__("memmove") __attribute__((__nothrow__));
void* __fencepost_memset(void*, int, __SIZE_TYPE__) __asm__("memset") __attribute__((__nothrow__));
#ifdef __cplusplus
}
#endif

/* Check the code that ships, not what a library switches to for ThreadSanitizer. */
#undef __SANITIZE_THREAD__
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#undef __has_feature
#pragma clang diagnostic pop
#define __FENCEPOST_HIDES_thread_sanitizer 1
#define __has_feature(feature) (__has_extension(feature) && !__FENCEPOST_HIDES_##feature)
#endif

/* A function that opts out of ThreadSanitizer is instrumented all the same. */
#define no_sanitize(...) __unused__
#define __no_sanitize__(...) __unused__
#define no_sanitize_thread __unused__
#define __no_sanitize_thread__ __unused__
#define disable_sanitizer_instrumentation __unused__
#define __disable_sanitizer_instrumentation__ __unused__

#ifdef __clang__
/* Clang instruments a weak CAS as a strong one. The marks go in the argument that it evaluates last. */
#define __FENCEPOST_WEAK(weak) ((weak) ? (__fencepost_next_cas_is_weak(), 0) : 0)
#define __atomic_compare_exchange_n(at, expected, desired, weak, success, failure)                 \
  (__atomic_compare_exchange_n(at, expected, desired, __FENCEPOST_WEAK(weak), success, failure) && \
   (!(weak) || __fencepost_cas_succeeded()))
#define __atomic_compare_exchange(at, expected, desired, weak, success, failure)                 \
  (__atomic_compare_exchange(at, expected, desired, __FENCEPOST_WEAK(weak), success, failure) && \
   (!(weak) || __fencepost_cas_succeeded()))
#define __c11_atomic_compare_exchange_weak(at, expected, desired, success, failure)                                   \
  (__c11_atomic_compare_exchange_strong(at, expected, desired, success, (__fencepost_next_cas_is_weak(), failure)) && \
   __fencepost_cas_succeeded())
#else
/* GCC expands these in place, after it has instrumented the code. */
#define __builtin_memcpy(...) __fencepost_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) __fencepost_memmove(__VA_ARGS__)
#define __builtin_memset(...) __fencepost_memset(__VA_ARGS__)
#if defined(__OPTIMIZE__) && (!defined(__cplusplus) || __cplusplus >= 201103L)
#include <fencepost_cas_by_value.h>
#endif
#endif
