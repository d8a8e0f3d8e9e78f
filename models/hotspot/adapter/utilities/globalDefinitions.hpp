// The basic types, constants and helpers of a 64-bit Linux build.
#pragma once

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <new>
#include <type_traits>

#include "utilities/debug.hpp"
#include "utilities/macros.hpp"

/// Leaves no frame of the adapter's between an operation and the HotSpot function that asks for it.
/// The unoptimized build that measures coverage needs the calls, which are all the code that some lines have.
#ifdef __OPTIMIZE__
#define FENCEPOST_INLINE __attribute__((always_inline)) inline
#else
#define FENCEPOST_INLINE inline
#endif

#define ALWAYSINLINE FENCEPOST_INLINE
#define NOINLINE __attribute__((noinline))
#define ATTRIBUTE_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define ATTRIBUTE_PRINTF(format, first)
#define THREAD_LOCAL thread_local
#define ARRAY_SIZE(array) std::extent_v<std::remove_reference_t<decltype(array)>>
#define NONCOPYABLE(Class)      \
  Class(const Class&) = delete; \
  Class& operator=(const Class&) = delete

#define DEFAULT_CACHE_LINE_SIZE 64
#define DEFAULT_PADDING_SIZE 64
#define TASKQUEUE_SIZE 8

#define INT32_FORMAT "%d"
#define UINT32_FORMAT "%u"
#define INT64_FORMAT "%ld"
#define UINT64_FORMAT "%lu"
#define INTX_FORMAT "%ld"
#define UINTX_FORMAT "%lu"
#define SIZE_FORMAT "%zu"
#define INTPTR_FORMAT "%#lx"
#define PTR_FORMAT "%#lx"

using uint = unsigned;
using intx = intptr_t;
using uintx = uintptr_t;
using u1 = uint8_t;
using u2 = uint16_t;
using u4 = uint32_t;
using u8 = uint64_t;
using jbyte = int8_t;
using jshort = int16_t;
using jint = int32_t;
using jlong = int64_t;
using juint = uint32_t;
using julong = uint64_t;
using address = unsigned char*;

constexpr jint min_jint = INT32_MIN;
constexpr jint max_jint = INT32_MAX;
constexpr juint max_juint = UINT32_MAX;
constexpr jlong max_jlong = INT64_MAX;
constexpr intx max_intx = INTPTR_MAX;
constexpr uintx max_uintx = UINTPTR_MAX;
constexpr int BitsPerByte = 8;
constexpr int BitsPerInt = 32;
constexpr int BitsPerWord = 64;
constexpr int BytesPerWord = 8;
constexpr int wordSize = 8;
constexpr size_t K = 1024;
constexpr size_t M = 1024 * 1024;

template <class T>
constexpr T MIN2(T one, T other) {
  return other < one ? other : one;
}

template <class T>
constexpr T MAX2(T one, T other) {
  return one < other ? other : one;
}

template <class T>
constexpr bool is_power_of_2(T number) {
  return number > 0 && __builtin_popcountll(number) == 1;
}

template <class To, class From>
constexpr To checked_cast(From value) {
  assert(static_cast<From>(static_cast<To>(value)) == value, "the value does not fit");
  return static_cast<To>(value);
}

inline intptr_t p2i(const volatile void* pointer) { return reinterpret_cast<intptr_t>(pointer); }
