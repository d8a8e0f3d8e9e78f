// What the task queue's overflow stack needs to fill its segments, which is switched off.
#pragma once

#include "runtime/globals.hpp"

constexpr int badStackSegVal = 0;

struct Copy {
  static void fill_to_bytes(void* to, size_t count, int value) { memset(to, value, count); }
};
