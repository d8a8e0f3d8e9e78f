// The plain values that the policy decides from, and how each happening changes them.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>

#include <fencepost/collector/transition_table.hpp>
#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/phase.hpp>

namespace fencepost {

// The last ten samples of a quantity.
class Series {
 public:
  void add(double sample) { samples_[count_++ % samples_.size()] = sample; }
  bool empty() const { return count_ == 0; }

  // Zero while there is no sample.
  double mean_plus(double deviations) const {
    if (empty()) return 0;
    const std::span kept(samples_.data(), std::min(count_, samples_.size()));
    const auto size = static_cast<double>(kept.size());
    const double mean = std::accumulate(kept.begin(), kept.end(), 0.0) / size;
    double squares = 0;
    for (const double sample : kept) squares += (sample - mean) * (sample - mean);
    return mean + deviations * std::sqrt(squares / size);
  }

 private:
  std::array<double, 10> samples_{};
  std::size_t count_ = 0;
};

struct PhaseOutcomes {
  std::uint64_t succeeded = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t degenerated = 0;  // Of the cancelled ones, those that a pause took up.
};

struct CollectorCounters {
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
  // Each collection that has ended is one of these four.
  std::uint64_t concurrent = 0;
  std::uint64_t cancelled = 0;  // By an allocation failure, by shutdown or by an exception.
  std::uint64_t degenerated = 0;
  std::uint64_t full = 0;  // Upgrades included.

  std::uint64_t upgraded = 0;
  std::uint64_t abbreviated = 0;
  std::uint64_t folded = 0;
  PhaseOutcomes marking;
  PhaseOutcomes update_refs;

  std::uint64_t pauses = 0;
  Duration net_pause_time{};
  Duration gross_pause_time{};  // Includes reaching and leaving the safepoint.
  Duration collection_time{};
  std::size_t peak_used = 0;  // In the latest collection: at its start, or after one of its concurrent phases.
};

struct Record {
  static constexpr unsigned kDegeneratedPenalty = 10;
  static constexpr unsigned kFullPenalty = 20;
  // A shorter period would measure the scheduler, not the program.
  static constexpr std::chrono::milliseconds kMinRatePeriod{10};

  CollectorCounters counters;
  TimePoint last_start{};
  std::optional<TimePoint> last_end;
  Series cycle_seconds;  // Of concurrent cycles that completed.
  Series gap_seconds;    // From the end of one collection to the start of the next.
  Series bytes_per_second;
  TimePoint sampled_at{};
  std::uint64_t sampled_bytes = 0;
  unsigned penalty_percent = 0;
  unsigned degenerated_in_a_row = 0;
  unsigned degenerated_since_full = 0;

  void collection_started(TimePoint now, HeapUsage heap) {
    ++counters.started;
    counters.peak_used = heap.used;
    last_start = now;
    if (last_end) gap_seconds.add(seconds(now - *last_end));
  }

  // `last` is the transition that ended it.
  void collection_ended(TimePoint now, const Transition& last) {
    ++counters.ended;
    counters.collection_time += now - last_start;
    last_end = now;
    if (last.to != State::kIdle) {
      ++counters.cancelled;
    } else if (last.from == State::kReset) {
      ++counters.concurrent;
      cycle_seconds.add(seconds(now - last_start));
      penalty_percent -= std::min(penalty_percent, 1U);
      degenerated_in_a_row = 0;
    } else if (last.from == State::kDegeneratedReset) {
      ++counters.degenerated;
      penalize(kDegeneratedPenalty);
      ++degenerated_in_a_row;
      ++degenerated_since_full;
    } else {
      ++counters.full;
      penalize(kFullPenalty);
      degenerated_in_a_row = degenerated_since_full = 0;
    }
  }

  void concurrent_phase_ended(HeapUsage heap) { counters.peak_used = std::max(counters.peak_used, heap.used); }

  void took(const Transition& row) {
    counters.upgraded += row.event == Event::kUpgrade ? 1 : 0;
    counters.abbreviated += row.event == Event::kAbbreviate ? 1 : 0;
    counters.folded += row.event == Event::kFold ? 1 : 0;
    if (row.from == State::kMark || row.from == State::kUpdateRefs) {
      PhaseOutcomes& outcomes = row.from == State::kMark ? counters.marking : counters.update_refs;
      ++(row.event == Event::kDone ? outcomes.succeeded : outcomes.cancelled);
    } else if (row.event == Event::kStartDegenerated) {
      counters.marking.degenerated += row.from == State::kCancelledMark ? 1 : 0;
      counters.update_refs.degenerated += row.from == State::kCancelledUpdateRefs ? 1 : 0;
    }
  }

  // `total` counts every byte allocated so far.
  void allocated(TimePoint now, std::uint64_t total) {
    if (now - sampled_at < kMinRatePeriod) return;
    bytes_per_second.add(static_cast<double>(total - sampled_bytes) / seconds(now - sampled_at));
    sampled_at = now;
    sampled_bytes = total;
  }

 private:
  static double seconds(Duration time) { return std::chrono::duration<double>(time).count(); }
  void penalize(unsigned points) { penalty_percent = std::min(penalty_percent + points, 100U); }
};

}  // namespace fencepost
