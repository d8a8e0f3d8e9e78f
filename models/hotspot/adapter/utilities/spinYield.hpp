// Assumes: SpinYield::wait() does nothing. HotSpot's counts its rounds, but only to choose how to pause.
#pragma once

#include "runtime/os.hpp"

class SpinYield {
 public:
  explicit SpinYield(uint = 0, uint = 0, uint = 0) {}
  void wait() {}
};
