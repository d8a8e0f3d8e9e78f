// Each worker's time for one phase, and their summary.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <fencepost/timing/phase.hpp>

namespace fencepost {

// Adds its lifetime to a time, which is empty until something has been timed. Stopwatches may share a time.
class Stopwatch {
 public:
  explicit Stopwatch(std::optional<Duration>& time) : time_(time) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { add(time_, Clock::now() - start_); }

  static void add(std::optional<Duration>& time, Duration more) { time = time.value_or(Duration{}) + more; }

 private:
  std::optional<Duration>& time_;
  TimePoint start_ = Clock::now();
};

// Over the workers that ran. With none, the phase was skipped and every time is zero.
struct WorkerSummary {
  unsigned workers = 0;
  Duration min{};
  Duration max{};
  Duration sum{};

  Duration average() const { return workers == 0 ? Duration{} : sum / workers; }
  Duration spread() const { return max - min; }
};

// A worker touches only its own slot. The worker pool's hand-off orders that against reset() and summary().
class WorkerTimes {
 public:
  explicit WorkerTimes(unsigned max_workers) : slots_(max_workers) {}

  [[nodiscard]] Stopwatch time(unsigned worker) { return Stopwatch(slot(worker)); }
  void add(unsigned worker, Duration time) { Stopwatch::add(slot(worker), time); }
  void reset() { std::fill(slots_.begin(), slots_.end(), std::nullopt); }

  WorkerSummary summary() const {
    WorkerSummary result;
    for (const std::optional<Duration>& time : slots_) {
      if (!time) continue;
      result.min = result.workers++ == 0 ? *time : std::min(result.min, *time);
      result.max = std::max(result.max, *time);
      result.sum += *time;
    }
    return result;
  }

 private:
  std::optional<Duration>& slot(unsigned worker) {
    if (worker >= slots_.size()) {
      throw std::out_of_range("worker id " + std::to_string(worker) + " is not below the number of workers, " +
                              std::to_string(slots_.size()));
    }
    return slots_[worker];
  }

  std::vector<std::optional<Duration>> slots_;
};

}  // namespace fencepost
