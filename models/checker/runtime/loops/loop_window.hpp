// A thread's recent past, since it last did something that a loop could not repeat unnoticed. Rounds are found in it.
#pragma once

#include <algorithm>
#include <bit>
#include <climits>
#include <cstddef>
#include <span>
#include <vector>

#include "models/checker/engine/action.hpp"
#include "models/checker/runtime/execution/activity.hpp"
#include "models/checker/runtime/marks/marked_bytes.hpp"

namespace fencepost::checker {

struct ThreadSnapshotHead {
  int error_number = 0;  ///< The library sets errno unannounced.
  /// Before a reading of a clock: the one before, if the thread was in the same state there.
  int same_state_at = INT_MIN;
  void* stack_pointer = nullptr;  ///< The suspended fiber's.
  std::size_t accesses = 0;       ///< How many were logged before it.
  std::size_t mark_changes = 0;
  std::size_t bytes_so_far = 0;   ///< Of the stacks of the window's snapshots, up to this one.
  std::uint64_t fingerprint = 0;  ///< Equal for equal states.
  Activity activity;
  Action action;
};

/// A suspended thread, as it was about to perform an event.
struct ThreadSnapshot : ThreadSnapshotHead {
  std::vector<std::byte> stack;  ///< From `stack_pointer` to the top.
};

struct LoggedAccess {
  Value old;  ///< What was there, for a plain access.
  Address address;
  std::uint32_t size;
  bool writes;  ///< Plainly.
  AccessType type;

  [[nodiscard]] bool covers(const LoggedAccess& other) const {
    return address <= other.address && other.address + other.size <= address + size;
  }
};

struct MarkChange {
  Slice slice;
  bool added;
};

struct LoopWindowBounds {
  int start = 0;  ///< The index of the thread's first event that a round could begin with.
  /// There are snapshots, from the event `first_watched` on, and accesses are being logged.
  bool watched = false;
  int first_watched = 0;
  std::size_t checked_accesses = 0;  ///< Those before the latest unlock.
};

/// It holds any number of events. If it outgrows either limit it starts afresh, so a round that is so large goes
/// unrecognised, and its loop ends at a bound.
class LoopWindow : public LoopWindowBounds {
 public:
  static constexpr std::size_t kMostStackBytes = std::size_t{64} << 20U;
  static constexpr std::size_t kMostAccesses = std::size_t{1} << 18U;

  /// No round can begin before the event with this index.
  void begin_at(int index) {
    static_cast<LoopWindowBounds&>(*this) = {.start = index};
    accesses.clear();
    mark_changes.clear();
  }

  /// The first event that has a snapshot and could start a round.
  [[nodiscard]] int oldest() const { return std::max(start, first_watched); }

  ThreadSnapshot& snapshot(int index) { return snapshots_[static_cast<std::size_t>(index - first_watched)]; }
  /// The index is at most one more than the last. The result holds whatever it did before.
  ThreadSnapshot& new_snapshot(int index) {
    if (static_cast<std::size_t>(index - first_watched) == snapshots_.size()) snapshots_.emplace_back();
    return snapshot(index);
  }

  /// Call before the access is made. Returns false if there is no room.
  bool log(Address address, std::size_t size, AccessType type) {
    // An atomic write is an event, and is undone as one.
    const bool writes = is_write(type) && !is_atomic(type);
    while (size != 0) {
      if (accesses.size() >= kMostAccesses) return false;
      const auto part = static_cast<unsigned>(std::bit_floor(std::min(size, sizeof(Value))));
      accesses.push_back({is_atomic(type) ? 0 : read_memory(address, part), address, part, writes, type});
      address += part;
      size -= part;
    }
    return true;
  }

  [[nodiscard]] std::span<const LoggedAccess> accesses_since(const ThreadSnapshot& snapshot) const {
    return std::span(accesses).subspan(snapshot.accesses);
  }

  /// `end` is the number of events that the thread has performed.
  void transfer(auto& archive, int end) {
    archive.base(static_cast<LoopWindowBounds&>(*this));
    archive.items(accesses);
    archive.items(mark_changes);
    for (int index = oldest(); watched && index < end; ++index) {
      archive.base(static_cast<ThreadSnapshotHead&>(snapshot(index)));
      archive.items(snapshot(index).stack);
    }
  }

  std::vector<LoggedAccess> accesses;
  std::vector<MarkChange> mark_changes;  ///< In memory. They cannot be undone.

 private:
  std::vector<ThreadSnapshot> snapshots_;  // Never shrinks, so that nothing is allocated once the search is warm.
};

}  // namespace fencepost::checker
