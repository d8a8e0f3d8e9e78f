// Shares a search among processes. A worker that sees an idle job forks, and each copy keeps half of what is left.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace fencepost::checker {

class Workers {
 public:
  explicit Workers(unsigned jobs);

  /// In the first process, before a pass.
  void begin();

  /// Whether a job is idle, and this worker has run long enough for a fork to pay.
  bool could_share();

  enum class Forked : std::uint8_t { kNo, kParent, kChild };
  Forked fork();

  /// Ends any worker but the first, which waits for the rest. Returns false if one of them died.
  bool finish();

 private:
  struct Shared {
    std::atomic<int> idle;
  };

  Shared& shared_;
  int jobs_;
  bool is_first_ = true;
  std::array<int, 2> pipe_{};  // Every worker holds it open, so its end is the end of all.
  std::chrono::steady_clock::time_point last_fork_;
};

}  // namespace fencepost::checker
