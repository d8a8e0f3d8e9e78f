/* Makes GCC pass a CAS's expected value in a register, as Clang does. Otherwise that variable lives on the stack, where
 * what a failed round leaves in it makes the round look like progress. Valid as C and as C++. */
#pragma once
#pragma GCC system_header

#define __FENCEPOST_FITS(size) ((size) <= 8 && ((size) & ((size) - 1)) == 0)

#define __FENCEPOST_DECLARE_CAS(bits)                                                                                  \
  typedef __UINT##bits##_TYPE__ __attribute__((__may_alias__)) __fencepost_word##bits;                                 \
  __UINT##bits##_TYPE__ __fencepost_cas##bits(const volatile void*, __UINT##bits##_TYPE__, __UINT##bits##_TYPE__, int, \
                                              int) __asm__("__tsan_atomic" #bits "_compare_exchange_val")              \
      __attribute__((__nothrow__));

#ifdef __cplusplus
extern "C" {
#endif
__FENCEPOST_DECLARE_CAS(8)
__FENCEPOST_DECLARE_CAS(16)
__FENCEPOST_DECLARE_CAS(32)
__FENCEPOST_DECLARE_CAS(64)
#ifdef __cplusplus
}
#endif

struct __fencepost_cas_arguments {
  const volatile void *__at, *__expected, *__desired;
  int __weak, __success, __failure;
};

#define __FENCEPOST_CAS_OF(bits, size)                                                                    \
  if (size == bits / 8) {                                                                                 \
    const __fencepost_word##bits __fp_wanted = *(__fencepost_word##bits*)__fp.__expected;                 \
    const __fencepost_word##bits __fp_next = *(__fencepost_word##bits*)__fp.__desired;                    \
    __fencepost_word##bits __fp_seen;                                                                     \
    if (__fp.__weak) __fencepost_next_cas_is_weak();                                                      \
    __fp_seen = __fencepost_cas##bits(__fp.__at, __fp_wanted, __fp_next, __fp.__success, __fp.__failure); \
    __fp_done = __fp_seen == __fp_wanted && (!__fp.__weak || __fencepost_cas_succeeded());                \
    if (!__fp_done) *(__fencepost_word##bits*)__fp.__expected = __fp_seen;                                \
  }

/* An initialiser takes the arguments apart, since a compound literal among them may have commas of its own. */
#define __FENCEPOST_CAS(at, ...)                                     \
  __extension__({                                                    \
    const struct __fencepost_cas_arguments __fp = {at, __VA_ARGS__}; \
    int __fp_done = 0;                                               \
    __FENCEPOST_CAS_OF(8, sizeof *(at))                              \
    __FENCEPOST_CAS_OF(16, sizeof *(at))                             \
    __FENCEPOST_CAS_OF(32, sizeof *(at))                             \
    __FENCEPOST_CAS_OF(64, sizeof *(at))                             \
    __fp_done != 0;                                                  \
  })

#ifdef __cplusplus
/* Templates, since an argument may have commas that a macro would split it at. */
template <class _At, class _Expected, class _Desired>
[[__gnu__::__always_inline__, __gnu__::__artificial__]] inline bool __fencepost_exchange(
    _At* __at, _Expected* __expected, _Desired* __desired, bool __weak, int __success, int __failure) noexcept {
  if (__FENCEPOST_FITS(sizeof(_At))) return __FENCEPOST_CAS(__at, __expected, __desired, __weak, __success, __failure);
  return __atomic_compare_exchange(__at, __expected, __desired, __weak, __success, __failure);
}

template <class _At, class _Desired>
[[__gnu__::__always_inline__, __gnu__::__artificial__]] inline bool __fencepost_exchange_n(
    volatile _At* __at, const volatile void* __expected, _Desired __desired, bool __weak, int __success,
    int __failure) noexcept {
  _At __next = (_At)__desired;
  return __fencepost_exchange(__at, (_At*)__expected, &__next, __weak, __success, __failure);
}

#define __atomic_compare_exchange(...) __fencepost_exchange(__VA_ARGS__)
#define __atomic_compare_exchange_n(...) __fencepost_exchange_n(__VA_ARGS__)
#else
#define __atomic_compare_exchange(at, ...)                                                       \
  __builtin_choose_expr(__FENCEPOST_FITS(sizeof *(at)), (_Bool)__FENCEPOST_CAS(at, __VA_ARGS__), \
                        __atomic_compare_exchange(at, __VA_ARGS__))
#define __atomic_compare_exchange_n(at, expected, desired, ...)                                   \
  __extension__({                                                                                 \
    __typeof__((void)0, *(at)) __fp_value = (__typeof__((void)0, *(at)))(desired);                \
    __atomic_compare_exchange(at, (__typeof__(&__fp_value))(expected), &__fp_value, __VA_ARGS__); \
  })
#endif
