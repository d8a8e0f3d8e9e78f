// Stands in front of libstdc++'s atomic waits, for a checked program. Theirs spin and share a table of waiters, which
// would swell the search and hide lost wake-ups. These follow the standard's wording.
#pragma once
#pragma GCC system_header

#define __atomic_wait_address_v __unchecked_atomic_wait_address_v
#define __atomic_wait_address __unchecked_atomic_wait_address
#define __atomic_notify_address __unchecked_atomic_notify_address
#include_next <bits/atomic_wait.h>
#undef __atomic_wait_address_v
#undef __atomic_wait_address
#undef __atomic_notify_address

extern "C" {
void __fencepost_wait(const volatile void*) noexcept;
void __fencepost_wait_in_library() noexcept;
void __fencepost_notify_one(const volatile void*) noexcept;
void __fencepost_notify_all(const volatile void*) noexcept;
}

namespace std {

template <class T, class Load>
[[gnu::always_inline]] inline void __atomic_wait_address_v(const T* object, T old, Load load) noexcept {
  if constexpr (__is_enum(T) || __is_class(T) || __is_union(T) || is_floating_point_v<T>) {
    while (__detail::__atomic_compare<T>(old, load())) __fencepost_wait(object);
  } else {
    while (load() == old) __fencepost_wait(object);
  }
}

// For latch and barrier.
template <class T, class Predicate>
[[gnu::always_inline]] inline void __atomic_wait_address(const T*, Predicate done) noexcept {
  while (!done()) __fencepost_wait_in_library();
}

template <class T>
[[gnu::always_inline]] inline void __atomic_notify_address(const T* object, bool all) noexcept {
  (all ? __fencepost_notify_all : __fencepost_notify_one)(object);
}

}  // namespace std
