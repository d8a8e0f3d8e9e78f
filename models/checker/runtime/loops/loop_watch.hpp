// Knows which of the program's places are in loops. A thread pays for snapshots only from a place on that it has been
// seen to come back to in the same state, and is cut at one whose loop has been found to have no end.
//
// Soundness: this decides only whether a round is looked for. One that is not found stays in the execution.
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

  /// Call as a thread is about to perform an event.
  void note_visit(const Thread& thread) {
    if (any_repeats_ && attention(thread.site()) == Attention::kFingerprints) record_fingerprint(thread);
  }

  /// The round that a suspended thread has just ended, if any. Nothing at all if it is in a loop that needs more
  /// attention. It will get that when the execution is run again.
  std::optional<Round> review(Thread& thread);

  /// Cuts the running thread if it has gone on for too long.
  void check_bounds(Thread& thread) {
    if (thread.performed() >= kMaxEventsPerThread || thread.stalling >= kPatience || !bounded_.empty())
      enforce_bounds(thread);
  }

 private:
  // A loop that goes on only by spurious failures, spurious wake-ups and stale reads may stall this much.
  static constexpr int kPatience = 2400;

  // A loop that counts its rounds never gets past fingerprints, which cost far less than snapshots.
  enum class Attention : std::uint8_t { kNone, kFingerprints, kSnapshots };

  Attention& attention(Address site) { return attention_[site * 0x9e3779b97f4a7c15U >> 52U]; }
  void record_fingerprint(const Thread& thread);
  [[nodiscard]] bool has_been_here_as_it_is(const Thread& thread, int last_visit) const;
  bool is_in_watched_loop(const Thread& thread);
  void enforce_bounds(Thread& thread);

  bool any_repeats_ = false;
  bool watches_any_ = false;
  std::array<Attention, 4096> attention_{};  // Two sites may share an entry, which costs only time.
  // By thread and event. Only those at a site with kFingerprints mean anything.
  std::array<std::vector<std::uint64_t>, kMaxThreads> fingerprints_;
  std::vector<Address> bounded_;
  // For the threads in `replay_known_`, the first event of this replay that can need a snapshot.
  std::array<int, kMaxThreads> replay_start_{};
  ThreadSet replay_known_ = 0;
};

/// Keeps a thread's loop window and its stalling up to date with the event that it has just performed.
void follow_event(Thread& thread, const Event& event);

}  // namespace fencepost::checker
