// The times that waits and sleeps are given.
#pragma once

#include <optional>

#include "models/checker/runtime/library/thread_context.hpp"

namespace fencepost::checker {

/// Announces the read too.
inline bool is_valid_time(const timespec* time) {
  context::read(time, sizeof *time);
  return time->tv_nsec >= 0 && time->tv_nsec < kSecond;
}

/// The clocks that glibc's waits accept.
inline bool is_clock_of_waits(clockid_t clock) { return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC; }

/// Nothing for a wait that cannot run out: one with no time, or one more than a century away, as time_point::max() is.
inline std::optional<Nanoseconds> deadline_of(const timespec* time) {
  if (time == nullptr || time->tv_sec >= kLongestTime / kSecond) return std::nullopt;
  return to_nanoseconds(*time);
}

}  // namespace fencepost::checker
