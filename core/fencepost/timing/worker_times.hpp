// Each worker's time for one phase, and their summary.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <fencepost/timing/phase.hpp>

namespace fencepost {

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
  // Adds its lifetime to a worker's time, so a worker may be timed any number of times, and timers may overlap.
  class Timer {
   public:
    Timer(WorkerTimes& times, unsigned worker) : slot_(times.slot(worker)) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { accumulate(slot_, Clock::now() - start_); }

   private:
    std::optional<Duration>& slot_;
    TimePoint start_ = Clock::now();
  };

  explicit WorkerTimes(unsigned max_workers) : slots_(max_workers) {}

  void add(unsigned worker, Duration time) { accumulate(slot(worker), time); }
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
  static void accumulate(std::optional<Duration>& slot, Duration time) { slot = slot.value_or(Duration{}) + time; }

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
