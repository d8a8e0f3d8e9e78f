/* Makes GCC pass a CAS's expected value in a register, as Clang does. Otherwise that variable lives on the stack, where
 * what a failed round leaves in it makes the round look like progress. Valid as C and as C++. */
#pragma once
#pragma GCC system_header

#define __FENCEPOST_INLINE __inline__ __attribute__((__always_inline__, __artificial__))
#define __FENCEPOST_FITS(size) ((size) <= 8 && ((size) & ((size) - 1)) == 0)

#define __FENCEPOST_DECLARE_CAS(bits)                                                                                  \
  typedef __UINT##bits##_TYPE__ __attribute__((__may_alias__)) __fencepost_word##bits;                                 \
  __UINT##bits##_TYPE__ __fencepost_cas##bits(const volatile void*, __UINT##bits##_TYPE__, __UINT##bits##_TYPE__, int, \
                                              int) __asm__("__tsan_atomic" #bits "_compare_exchange_val")              \
      __attribute__((__nothrow__));

#define __FENCEPOST_TRY_CAS(bits)                                                 \
  if (__size == bits / 8) {                                                       \
    const __fencepost_word##bits __wanted = *(__fencepost_word##bits*)__expected; \
    const __fencepost_word##bits __next = *(__fencepost_word##bits*)__desired;    \
    __fencepost_word##bits __seen;                                                \
    if (__weak) __fencepost_next_cas_is_weak();                                   \
    __seen = __fencepost_cas##bits(__at, __wanted, __next, __success, __failure); \
    if (__seen == __wanted && (!__weak || __fencepost_cas_succeeded())) return 1; \
    *(__fencepost_word##bits*)__expected = __seen;                                \
  }

#ifdef __cplusplus
extern "C" {
#endif
__FENCEPOST_DECLARE_CAS(8)
__FENCEPOST_DECLARE_CAS(16)
__FENCEPOST_DECLARE_CAS(32)
__FENCEPOST_DECLARE_CAS(64)

extern __FENCEPOST_INLINE __attribute__((__gnu_inline__)) int __fencepost_cas(
    __SIZE_TYPE__ __size, const volatile void* __at, const volatile void* __expected, const volatile void* __desired,
    int __weak, int __success, int __failure) {
  __FENCEPOST_TRY_CAS(8)
  __FENCEPOST_TRY_CAS(16)
  __FENCEPOST_TRY_CAS(32)
  __FENCEPOST_TRY_CAS(64)
  return 0;
}

#ifdef __cplusplus
}

/* Templates, since an argument may have commas that a macro would split it at. */
template <class _At, class _Expected, class _Desired>
__FENCEPOST_INLINE bool __fencepost_exchange(_At* __at, _Expected* __expected, _Desired* __desired, bool __weak,
                                             int __success, int __failure) {
  if (__FENCEPOST_FITS(sizeof(_At))) {
    return __fencepost_cas(sizeof(_At), __at, __expected, __desired, __weak, __success, __failure) != 0;
  }
  return __atomic_compare_exchange(__at, __expected, __desired, __weak, __success, __failure);
}

template <class _At, class _Desired>
__FENCEPOST_INLINE bool __fencepost_exchange_n(volatile _At* __at, void* __expected, _Desired __desired, bool __weak,
                                               int __success, int __failure) {
  _At __next = (_At)__desired;
  return __fencepost_exchange(__at, (_At*)__expected, &__next, __weak, __success, __failure);
}

#define __atomic_compare_exchange(...) __fencepost_exchange(__VA_ARGS__)
#define __atomic_compare_exchange_n(...) __fencepost_exchange_n(__VA_ARGS__)
#else
#define __atomic_compare_exchange(at, ...)                                                                     \
  __builtin_choose_expr(__FENCEPOST_FITS(sizeof *(at)), (_Bool)__fencepost_cas(sizeof *(at), at, __VA_ARGS__), \
                        __atomic_compare_exchange(at, __VA_ARGS__))
#define __atomic_compare_exchange_n(at, expected, desired, ...)                                               \
  __extension__({                                                                                             \
    __typeof__((void)0, *(at)) __fencepost_next = (__typeof__((void)0, *(at)))(desired);                      \
    __atomic_compare_exchange(at, (__typeof__(&__fencepost_next))(expected), &__fencepost_next, __VA_ARGS__); \
  })
#endif
