// Where GCC gives atomics another meaning than Clang does, this has Clang follow it. It comes before a GCC user's
// source.
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
// libstdc++ needs this to compare atomic structures by value. The pass gives it its body.
template <class T>
void __fencepost_clear_padding(T* /*object*/) {}
#define __builtin_clear_padding(object) __fencepost_clear_padding(object)
#else
// GCC's <stdatomic.h> moves an atomic pointer by bytes, and not by elements.
#define __c11_atomic_fetch_add(object, amount, order) \
  __atomic_fetch_add((__typeof_unqual__(*(object))*)(object), amount, order)
#define __c11_atomic_fetch_sub(object, amount, order) \
  __atomic_fetch_sub((__typeof_unqual__(*(object))*)(object), amount, order)
#endif
