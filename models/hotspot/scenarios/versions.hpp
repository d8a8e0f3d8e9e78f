// Read-copy-update, for the units that provide a grace period.
#pragma once

#include "fencepost/scenario.hpp"

/// The contents are plain, so overwriting a version that a reader can still use is a data race.
class Versions {
 public:
  void read() const { guarantee(*Atomic::load_acquire(&_current) == kLive, "a reader never sees a retired version"); }

  const int* current() const { return Atomic::load_acquire(&_current); }

  /// For one writer. Publishing has no fence of its own: the grace period must supply it.
  void replace(auto synchronize) {
    int* const old = Atomic::load(&_current);
    old[1] = kLive;
    Atomic::release_store(&_current, old + 1);
    synchronize();
    *old = 0;
  }

  static constexpr int kLive = 1;

 private:
  int _contents[3] = {kLive};
  int* volatile _current = _contents;
};
