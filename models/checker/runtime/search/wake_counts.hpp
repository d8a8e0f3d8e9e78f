// A futex wake returns how many threads it woke. The search does not know that, since it matches notifications to
// waiters only at the end. So a wake returns 0, and each execution is run again to see that no other count matters.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

struct WakeCounts {
  static constexpr int kEveryCall = -1;

  /// The result of the execution's wake with this number, of at most `asked` threads.
  std::uint32_t of(int call, std::uint32_t asked) {
    if (chosen != call && chosen != kEveryCall) return 0;
    could_be_more |= asked > woken;
    return std::min(asked, woken);
  }

  int chosen = kEveryCall;
  std::uint32_t woken = 0;  ///< By the chosen call.
  bool could_be_more = false;
};

/// Runs the execution that has just ended again, with each wake in turn, and all together, waking each possible number
/// of threads. Returns whether it then takes another course or prints something else.
bool depends_on_wake_counts(const Graph& graph);

}  // namespace fencepost::checker
