// The unit and the range of virtual time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <limits>

namespace fencepost::checker {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

/// Every clock starts here. An earlier deadline is taken for a length of time: see time.hpp.
inline constexpr Nanoseconds kUsualStartTime = 1'800'000'000 * kSecond;
inline constexpr Nanoseconds kLastMoment = 2 * kUsualStartTime;

/// So far off that a sum of two times cannot overflow.
inline constexpr Nanoseconds kLongestTime = std::numeric_limits<Nanoseconds>::max() / 2;

inline Nanoseconds to_nanoseconds(const timespec& time) {
  return std::clamp<time_t>(time.tv_sec, 0, kLongestTime / kSecond) * kSecond + time.tv_nsec;
}

}  // namespace fencepost::checker
