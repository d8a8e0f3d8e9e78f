// A thread's recent past, since it last did something that a loop could not repeat unnoticed. Loops are found in it.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "models/checker/engine/action.hpp"
#include "models/checker/runtime/execution/shadow.hpp"
#include "models/checker/runtime/process/fiber.hpp"

namespace fencepost::checker {

struct CheckpointHead {
  int index = -1;  ///< Of that event in the thread.
  Caller caller{};
  Action action;
  Fiber::Context context = nullptr;
  std::size_t accesses = 0;  ///< How many were logged before it.
  int clock_readings = 0;
  int library_waits = 0;
  int heap_calls = 0;
  int live_blocks = 0;
  bool retries = false;
};

/// A suspended thread, as it was about to perform an event.
struct Checkpoint : CheckpointHead {
  std::vector<std::byte> stack;  ///< From `context` to the top.
};

struct LoggedAccess {
  Value old;  ///< Only for a write.
  Address address;
  std::uint32_t size;
  bool writes;  ///< Plainly.
  AccessType type;

  [[nodiscard]] bool covers(const LoggedAccess& other) const {
    return address <= other.address && other.address + other.size <= address + size;
  }
};

struct StretchCounts {
  int start = 0;
  /// There are checkpoints, from the event `first_watched` on, and accesses are being logged.
  bool watched = false;
  int first_watched = 0;
  int library_waits = 0;
  int heap_calls = 0;  ///< Those that did not end the stretch, and the blocks that they made less those they freed.
  int live_blocks = 0;
  std::size_t checked_accesses = 0;  ///< Those before the latest unlock.
};

struct Stretch : StretchCounts {
  /// A longer round is not recognised, and its loop ends at a bound.
  static constexpr int kLongestRound = 128;
  static constexpr std::size_t kMostAccesses = 4096;

  /// No round can begin before the event with this index.
  void begin_at(int index) {
    start = index;
    watched = false;
    accesses.clear();
    checked_accesses = 0;
  }

  Checkpoint& checkpoint(int index) { return checkpoints[static_cast<std::size_t>(index) % kLongestRound]; }

  std::vector<LoggedAccess> accesses;
  std::vector<Checkpoint> checkpoints;
};

}  // namespace fencepost::checker
