// A thread's time. It is a function of the execution graph, and waiting takes none of the real kind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

/// Every clock starts here. An earlier deadline is taken for a length of time: see `library_now` in clocks.cpp.
inline constexpr Nanoseconds kEpoch = 1'800'000'000 * kSecond;
inline constexpr Nanoseconds kLastMoment = 2 * kEpoch;

class VirtualClock {
 public:
  void reset() {
    moments_.clear();
    readings_by_place_ = {};
    readings = 0;
    expired_at = -1;
  }

  /// The time that the thread had reached before its event number `count`, or zero.
  [[nodiscard]] Nanoseconds before(int count) const {
    const auto next = std::ranges::lower_bound(moments_, count, {}, &Moment::date);
    return next == moments_.begin() ? 0 : (next - 1)->time;
  }

  void advance_to(Nanoseconds time, int date) {
    if (moments_.empty() || moments_.back().date != date) moments_.push_back({date, time});
    moments_.back().time = time;
  }

  void forget_after(int date) {
    while (!moments_.empty() && moments_.back().date > date) moments_.pop_back();
  }

  /// How long a reading of the clock takes. It grows at a place that reads again and again, so that a loop which
  /// waits for any deadline is short.
  Nanoseconds tick(Address pc) {
    constexpr int kLongest = 11;
    std::uint8_t& count = readings_by_place_[pc % readings_by_place_.size()];
    const Nanoseconds length = Nanoseconds{1000} << (3 * std::max(count - 1, 0));
    if (count < kLongest) ++count;
    ++readings;
    return length;
  }

  void transfer(auto& archive) {
    archive.values(readings, last_place, expired_at, readings_by_place_);
    archive.items(moments_);
  }

  int readings = 0;
  Address last_place = 0;  ///< Of a reading, as `Thread::site` gives it.
  int expired_at = -1;     ///< The thread's date when a wait on a condition variable last ran out.

 private:
  struct Moment {
    int date;
    Nanoseconds time;
  };

  std::vector<Moment> moments_;
  std::array<std::uint8_t, 31> readings_by_place_{};
};

}  // namespace fencepost::checker
