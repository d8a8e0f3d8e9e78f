// What library.cpp does for the program that opens it.
#pragma once

#include <functional>

#include <fencepost/collector.hpp>

namespace fencepost::testing {

struct LibraryCalls {
  Outcome (*collect)(Collector&);
  bool (*collect_and_retry)(Collector&);
  void (*attach)(Safepoint&);
  void (*attach_to_its_own)();
  void (*without_safepoints)(const std::function<void()>&);
  void (*without_pauses_of)(const Safepoint&, const std::function<void()>&);
};

}  // namespace fencepost::testing
