// How the graph answered a thread's action.
#pragma once

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

struct EventResult {
  Value value = 0;           ///< What it read.
  bool succeeded = false;    ///< It wrote.
  std::uint8_t variant = 0;  ///< As in Decision.
};

}  // namespace fencepost::checker
