// HotSpot's Atomic, in C++'s memory model. Findings name the public function, and the line that calls it.
#pragma once

#include <type_traits>

#include "memory/allocation.hpp"
#include "runtime/orderAccess.hpp"
#include "utilities/align.hpp"

enum atomic_memory_order {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST,
  memory_order_conservative = 8
};

namespace fencepost::hotspot {

template <int kOrder>
using Order = std::integral_constant<int, kOrder>;

constexpr int on_failure(int order) {
  return order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE : order == __ATOMIC_RELEASE ? __ATOMIC_RELAXED : order;
}

/// Reports take the order's name from this function's.
template <class Update>
FENCEPOST_INLINE auto memory_order_conservative(Update update) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  const auto result = update(Order<__ATOMIC_RELAXED>());
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return result;
}

template <class Update>
FENCEPOST_INLINE auto ordered(atomic_memory_order order, Update update) {
  if (order == ::memory_order_relaxed) return update(Order<__ATOMIC_RELAXED>());
  if (order == ::memory_order_acquire) return update(Order<__ATOMIC_ACQUIRE>());
  if (order == ::memory_order_release) return update(Order<__ATOMIC_RELEASE>());
  if (order == ::memory_order_acq_rel) return update(Order<__ATOMIC_ACQ_REL>());
  if (order == ::memory_order_seq_cst) return update(Order<__ATOMIC_SEQ_CST>());
  return memory_order_conservative(update);
}

/// The builtins add bytes to a pointer, and HotSpot adds elements.
template <class D, class I>
constexpr auto scaled(I amount) {
  if constexpr (std::is_pointer_v<D>) {
    return static_cast<ptrdiff_t>(amount) * static_cast<ptrdiff_t>(sizeof(std::remove_pointer_t<D>));
  } else {
    return static_cast<D>(amount);
  }
}

}  // namespace fencepost::hotspot

#define FENCEPOST_ORDERED(call) \
  fencepost::hotspot::ordered(order, [=](auto as) __attribute__((always_inline)) -> D { return call; })

#define FENCEPOST_UPDATE(name, builtin)                                                                              \
  template <class D, class I>                                                                                        \
  FENCEPOST_INLINE static D name(volatile D* at, I operand, atomic_memory_order order = memory_order_conservative) { \
    return FENCEPOST_ORDERED(builtin(at, fencepost::hotspot::scaled<D>(operand), as.value));                         \
  }

class Atomic : AllStatic {
 public:
  template <class T>
  FENCEPOST_INLINE static T load(const volatile T* at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
  }

  template <class T>
  FENCEPOST_INLINE static T load_acquire(const volatile T* at) {
    return __atomic_load_n(at, __ATOMIC_ACQUIRE);
  }

  template <class D, class T>
  FENCEPOST_INLINE static void store(volatile D* at, T value) {
    __atomic_store_n(at, static_cast<D>(value), __ATOMIC_RELAXED);
  }

  template <class D, class T>
  FENCEPOST_INLINE static void release_store(volatile D* at, T value) {
    __atomic_store_n(at, static_cast<D>(value), __ATOMIC_RELEASE);
  }

  template <class D, class T>
  FENCEPOST_INLINE static void release_store_fence(volatile D* at, T value) {
    release_store(at, value);
    OrderAccess::fence();
  }

  FENCEPOST_UPDATE(add, __atomic_add_fetch)
  FENCEPOST_UPDATE(sub, __atomic_sub_fetch)
  FENCEPOST_UPDATE(fetch_and_add, __atomic_fetch_add)
  FENCEPOST_UPDATE(fetch_then_add, __atomic_fetch_add)
  FENCEPOST_UPDATE(fetch_then_and, __atomic_fetch_and)
  FENCEPOST_UPDATE(fetch_then_or, __atomic_fetch_or)
  FENCEPOST_UPDATE(fetch_then_xor, __atomic_fetch_xor)
  FENCEPOST_UPDATE(and_then_fetch, __atomic_and_fetch)
  FENCEPOST_UPDATE(or_then_fetch, __atomic_or_fetch)
  FENCEPOST_UPDATE(xor_then_fetch, __atomic_xor_fetch)

  template <class D>
  FENCEPOST_INLINE static void inc(volatile D* at, atomic_memory_order order = memory_order_conservative) {
    add(at, 1, order);
  }

  template <class D>
  FENCEPOST_INLINE static void dec(volatile D* at, atomic_memory_order order = memory_order_conservative) {
    sub(at, 1, order);
  }

  template <class D, class T>
  FENCEPOST_INLINE static D xchg(volatile D* at, T value, atomic_memory_order order = memory_order_conservative) {
    return FENCEPOST_ORDERED(__atomic_exchange_n(at, static_cast<D>(value), as.value));
  }

  template <class D, class U, class T>
  FENCEPOST_INLINE static D cmpxchg(volatile D* at, U expected, T value,
                                    atomic_memory_order order = memory_order_conservative) {
    return FENCEPOST_ORDERED(compare_and_swap<decltype(as)::value>(at, (D)expected, static_cast<D>(value)));
  }

  template <class D, class T>
  FENCEPOST_INLINE static bool replace_if_null(D* volatile* at, T* value,
                                               atomic_memory_order order = memory_order_conservative) {
    return cmpxchg(at, static_cast<D*>(nullptr), value, order) == nullptr;
  }

 private:
  template <int kOrder, class D>
  FENCEPOST_INLINE static D compare_and_swap(volatile D* at, D expected, D value) {
    constexpr int kFailure = fencepost::hotspot::on_failure(kOrder);
    __atomic_compare_exchange_n(at, &expected, value, false, kOrder, kFailure);
    return expected;
  }
};

#undef FENCEPOST_UPDATE
#undef FENCEPOST_ORDERED
