// A thread's time. It is a function of the execution graph, and waiting takes none of the real kind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/execution/nanoseconds.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// What all threads together have done with time, which decides whether the search must try other times.
struct TimeUse {
  ThreadSet readers = 0;
  bool missed_a_deadline = false;  ///< A wait that was to end early found that its time had passed.
};

class VirtualClock {
 public:
  /// The time that the thread had reached before its event number `count`, or zero.
  [[nodiscard]] Nanoseconds before(int count) const {
    const auto next = std::ranges::lower_bound(moments_, count, {}, &Advance::epoch);
    return next == moments_.begin() ? 0 : (next - 1)->time;
  }

  void advance_to(Nanoseconds time, int epoch) {
    if (moments_.empty() || moments_.back().epoch != epoch) moments_.push_back({epoch, time});
    moments_.back().time = time;
  }

  void forget_after(int epoch) {
    while (!moments_.empty() && moments_.back().epoch > epoch) moments_.pop_back();
  }

  /// How long a reading of the clock takes. It grows at a place that reads again and again, so that a loop which
  /// waits for any deadline is short.
  Nanoseconds tick(Address pc, Address site) {
    constexpr int kLongest = 11;
    std::uint8_t& count = readings_by_place_[pc % readings_by_place_.size()];
    const Nanoseconds length = Nanoseconds{1000} << (3 * std::max(count - 1, 0));
    if (count < kLongest) ++count;
    last_site_ = site;
    return length;
  }

  /// Of the latest reading, as `Thread::site` gives it.
  [[nodiscard]] Address last_site() const { return last_site_; }

  void transfer(auto& archive) {
    archive.values(last_site_, readings_by_place_);
    archive.items(moments_);
  }

 private:
  struct Advance {
    int epoch;
    Nanoseconds time;
  };

  std::vector<Advance> moments_;
  Address last_site_ = 0;
  std::array<std::uint8_t, 31> readings_by_place_{};
};

}  // namespace fencepost::checker
