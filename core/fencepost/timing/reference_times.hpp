// The times and counts of one round of reference processing.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <fencepost/timing/phase.hpp>
#include <fencepost/timing/worker_times.hpp>

namespace fencepost {

enum class ReferenceKind : std::uint8_t { kSoft, kWeak, kFinal, kPhantom };
inline constexpr std::array kReferenceKinds{ReferenceKind::kSoft, ReferenceKind::kWeak, ReferenceKind::kFinal,
                                            ReferenceKind::kPhantom};

enum class ReferencePhase : std::uint8_t { kReconsiderSoft, kNotifySoftWeakFinal, kKeepFinalAlive, kNotifyPhantom };

// What a worker is timed for: one kind of reference in one phase, or all of the second phase.
enum class ReferenceSubPhase : std::uint8_t {
  kReconsiderSoft,
  kNotifySoft,
  kNotifyWeak,
  kNotifyFinal,
  kNotifyTotal,
  kKeepFinalAlive,
  kNotifyPhantom,
};

// Workers may call time_worker() and add_cleared(). The rest is for the thread that starts and joins them.
class ReferenceTimes {
 public:
  explicit ReferenceTimes(unsigned max_workers) : workers_(kSubPhases, WorkerTimes(max_workers)) {}

  // Prepares for the next cycle.
  void reset(bool parallel) {
    parallel_ = parallel;
    total_.reset();
    phases_ = {};
    balancing_ = {};
    sub_phases_ = {};
    discovered_ = {};
    for (WorkerTimes& times : workers_) times.reset();
    for (std::atomic<std::size_t>& count : cleared_) count.store(0, std::memory_order_relaxed);
  }

  // Each tracker adds its lifetime to the time that it names.
  [[nodiscard]] Stopwatch time_total() { return Stopwatch(total_); }
  [[nodiscard]] Stopwatch time_phase(ReferencePhase phase) { return Stopwatch(phases_[index(phase)]); }
  [[nodiscard]] Stopwatch time_balancing(ReferencePhase phase) { return Stopwatch(balancing_[index(phase)]); }
  [[nodiscard]] Stopwatch time_sub_phase(ReferenceSubPhase which) { return Stopwatch(sub_phases_[index(which)]); }
  // Serial processing is one worker, however many queues it walks.
  [[nodiscard]] Stopwatch time_worker(ReferenceSubPhase sub_phase, unsigned queue) {
    return workers_[index(sub_phase)].time(parallel_ ? queue : 0);
  }

  void add_discovered(ReferenceKind kind, std::size_t count) { discovered_[index(kind)] += count; }
  // Relaxed, here and in reset() and cleared(): starting and joining the workers orders the three.
  void add_cleared(ReferenceKind kind, std::size_t count) {
    cleared_[index(kind)].fetch_add(count, std::memory_order_relaxed);
  }

  bool parallel() const { return parallel_; }
  Duration total() const { return total_.value_or(Duration{}); }
  Duration phase(ReferencePhase phase) const { return phases_[index(phase)].value_or(Duration{}); }
  // Empty if the queues were not balanced.
  std::optional<Duration> balancing(ReferencePhase phase) const { return balancing_[index(phase)]; }
  // What time_sub_phase() measured, or else the time of the slowest worker. Empty if it was skipped.
  std::optional<Duration> sub_phase(ReferenceSubPhase which) const {
    const WorkerSummary ran = workers(which);
    return sub_phases_[index(which)] || ran.workers == 0 ? sub_phases_[index(which)] : ran.max;
  }
  WorkerSummary workers(ReferenceSubPhase sub_phase) const { return workers_[index(sub_phase)].summary(); }
  std::size_t discovered(ReferenceKind kind) const { return discovered_[index(kind)]; }
  std::size_t cleared(ReferenceKind kind) const { return cleared_[index(kind)].load(std::memory_order_relaxed); }

 private:
  static constexpr std::size_t kPhaseCount = static_cast<std::size_t>(ReferencePhase::kNotifyPhantom) + 1;
  static constexpr std::size_t kSubPhases = static_cast<std::size_t>(ReferenceSubPhase::kNotifyPhantom) + 1;

  static std::size_t index(auto enumerator) { return static_cast<std::size_t>(enumerator); }

  bool parallel_ = false;
  std::optional<Duration> total_;
  std::array<std::optional<Duration>, kPhaseCount> phases_;
  std::array<std::optional<Duration>, kPhaseCount> balancing_;
  std::array<std::optional<Duration>, kSubPhases> sub_phases_;
  std::vector<WorkerTimes> workers_;
  std::array<std::size_t, kReferenceKinds.size()> discovered_{};
  std::array<std::atomic<std::size_t>, kReferenceKinds.size()> cleared_{};
};

}  // namespace fencepost
