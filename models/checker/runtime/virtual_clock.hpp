// A thread's time. It is a function of the execution graph, and waiting takes none of the real kind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/layout.hpp"

namespace fencepost::checker {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

/// Every clock starts here, far from the values that programs compute with, so that times can be recognised.
inline constexpr Nanoseconds kEpoch = 1'800'000'000 * kSecond;
inline constexpr Nanoseconds kLastMoment = 2 * kEpoch;

constexpr bool looks_like_nanoseconds(std::uint64_t word) { return word >= kEpoch && word <= kLastMoment; }
constexpr bool looks_like_seconds(std::uint64_t word) {
  return word >= kEpoch / kSecond && word <= kLastMoment / kSecond;
}

class VirtualClock {
 public:
  /// How the thread has used the clock.
  struct Use {
    int own_readings = 0;  ///< Other than those by which the standard library carries out a timed wait.
    int timed_waits = 0;
    bool just_waited = false;
    bool just_read = false;
    Nanoseconds last_deadline = 0;
    std::array<std::uint8_t, 31> readings{};  ///< By place.
  };

  void reset() {
    moments_.clear();
    use = {};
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
    std::uint8_t& count = use.readings[pc % use.readings.size()];
    const Nanoseconds length = Nanoseconds{1000} << (3 * std::max(count - 1, 0));
    if (count < kLongest) ++count;
    return length;
  }

  Use use;

 private:
  struct Moment {
    int date;
    Nanoseconds time;
  };

  std::vector<Moment> moments_;
};

}  // namespace fencepost::checker
