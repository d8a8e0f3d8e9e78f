// A futex wake returns how many threads it woke. The search does not know that, since it matches notifications to
// waiters only at the end. So a wake returns 0, and each execution is run again to see that no other counts matter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

struct WakeCounts {
  /// The result of the execution's wake with this number, of at most `asked` threads.
  std::uint32_t of(std::size_t call, std::uint32_t asked) {
    if (call >= chosen.size()) return 0;
    most[call] = std::min(most[call], asked);
    return chosen[call];
  }

  // For each wake whose result is used. Both are empty in the search itself.
  std::vector<std::uint32_t> chosen;
  std::vector<std::uint32_t> most;
};

/// Runs the execution that has just ended again, with every combination of counts. Returns whether one takes another
/// course or prints something else, or there are too many to try.
bool depends_on_wake_counts(const Graph& graph);

}  // namespace fencepost::checker
