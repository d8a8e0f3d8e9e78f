// The unit and the range of virtual time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <limits>

namespace fencepost::checker {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

inline constexpr Nanoseconds kDay = 86'400 * kSecond;
inline constexpr Nanoseconds kYear = 365 * kDay;

/// The earliest date at which a run starts, and how long it may last.
inline constexpr Nanoseconds kUsualStartTime = 1'800'000'000 * kSecond;
inline constexpr Nanoseconds kHorizon = 40 * kYear;

/// So far off that a sum of two times cannot overflow.
inline constexpr Nanoseconds kLongestTime = std::numeric_limits<Nanoseconds>::max() / 2;

inline Nanoseconds to_nanoseconds(const timespec& time) {
  return std::clamp<time_t>(time.tv_sec, 0, kLongestTime / kSecond) * kSecond + time.tv_nsec;
}

}  // namespace fencepost::checker
