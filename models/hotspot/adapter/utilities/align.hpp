#pragma once

#include "utilities/globalDefinitions.hpp"

template <class T, class A>
constexpr T align_down(T value, A alignment) {
  return (T)((uintptr_t)value / alignment * alignment);
}

template <class T, class A>
constexpr T align_up(T value, A alignment) {
  return (T)align_down((uintptr_t)value + alignment - 1, alignment);
}

template <class T, class A>
constexpr bool is_aligned(T value, A alignment) {
  return (uintptr_t)value % alignment == 0;
}
