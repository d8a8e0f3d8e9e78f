// Knows which of the program's places are in loops. A thread pays for snapshots only from such a place on, and is cut
// at one whose loop has been found to have no end.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/checker/runtime/execution/thread.hpp"

namespace fencepost::checker {

/// What a spurious failure or wake-up adds to Activity::stalling. A stale read adds one.
inline constexpr int kSpuriousStep = 100;

class LoopWatch {
 public:
  void begin_pass();
  void begin_run() { replay_known_ = 0; }

  [[nodiscard]] bool watches_any() const { return watches_any_; }
  /// Whether a suspended thread's next event could be part of a round.
  bool needs_snapshot(const Thread& thread) { return watches_any_ && is_in_watched_loop(thread); }

  /// The round that a suspended thread has just ended, if any. Nothing at all if it is in a loop that was not being
  /// watched. It will be when the execution is run again.
  std::optional<Round> review(Thread& thread);

  /// Cuts the running thread if it has gone on for too long.
  void check_bounds(Thread& thread) {
    if (thread.performed() >= kMaxEventsPerThread || thread.stalling >= kPatience || !bounded_.empty())
      enforce_bounds(thread);
  }

 private:
  // A loop that goes on only by spurious failures, spurious wake-ups and stale reads may stall this much.
  static constexpr int kPatience = 2400;

  bool is_in_watched_loop(const Thread& thread);
  bool& watched(Address site) { return watched_[site * 0x9e3779b97f4a7c15U >> 52U]; }
  void enforce_bounds(Thread& thread);

  bool watches_any_ = false;
  std::array<bool, 4096> watched_{};  // Two sites may share an entry, which costs only time.
  std::vector<Address> bounded_;
  // For the threads in `replay_known_`, the first event of this replay that can need a snapshot.
  std::array<int, kMaxThreads> replay_start_{};
  ThreadSet replay_known_ = 0;
};

/// Keeps a thread's loop window and its stalling up to date with the event that it has just performed.
void follow_event(Thread& thread, const Event& event);

}  // namespace fencepost::checker
