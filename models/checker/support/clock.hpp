// Measures and limits wall-clock time.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace fencepost::checker {

/// In seconds. Empty for no limit.
using TimeLimit = std::optional<double>;

inline TimeLimit shorter(TimeLimit one, TimeLimit other) {
  if (one && other) return std::min(*one, *other);
  return one ? one : other;
}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

  /// What is left of a limit that began with this stopwatch.
  TimeLimit rest_of(TimeLimit limit) const { return limit ? TimeLimit(*limit - seconds()) : limit; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace fencepost::checker
