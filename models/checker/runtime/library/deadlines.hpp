// The times that waits and sleeps are given.
#pragma once

#include <optional>

#include "models/checker/runtime/library/thread_context.hpp"
#include "models/checker/runtime/marks/decisions.hpp"

namespace fencepost::checker {

/// A timespec that has been read from the program's memory.
struct GivenTime {
  Marked seconds;
  Marked nanoseconds;

  explicit GivenTime(const timespec* time)
      : seconds(context::load(&time->tv_sec)), nanoseconds(context::load(&time->tv_nsec)) {
    for (const Marked& part : {seconds, nanoseconds}) require_initialised_bits(part.mark, low_ones(64), "a timeout");
  }

  [[nodiscard]] bool is_valid() const { return decide(context::terms().apply(MarkOp::kULess, nanoseconds, {kSecond})); }
  [[nodiscard]] bool is_negative() const { return decide(context::terms().apply(MarkOp::kSLess, seconds, {})); }
  [[nodiscard]] std::optional<Deadline> on(clockid_t clock) const { return deadline_at(clock, seconds, nanoseconds); }
  [[nodiscard]] std::optional<Deadline> from_now() const { return deadline_after(seconds, nanoseconds); }
};

/// The clocks that glibc's waits accept.
inline bool is_clock_of_waits(clockid_t clock) { return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC; }

}  // namespace fencepost::checker
