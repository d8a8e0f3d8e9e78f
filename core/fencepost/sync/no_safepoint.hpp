// The scope in which a thread must not stop.
#pragma once

#include <concepts>
#include <stdexcept>
#include <string>

#include <fencepost/sync/thread_state.hpp>

namespace fencepost {

class Safepoint;

// While it lives, the thread does not stop for any safepoint: a poll returns at once, and attaching, blocking, joining,
// leaving and yielding are refused. A heap opens one in each evacuation scope, where other threads may wait for this
// one without yielding. So a worker joins the suspendible set before that scope and leaves after it.
class NoSafepoint {
 public:
  NoSafepoint() noexcept : NoSafepoint(fencepost_this_thread) {}
  // For a shared library that may have a ThreadState of its own: this one is sure to be seen by `safepoint`.
  explicit NoSafepoint(const std::same_as<Safepoint> auto& safepoint) noexcept
      : NoSafepoint(protocol_of(safepoint).this_thread()) {}
  ~NoSafepoint() { --thread_.no_safepoint_depth; }
  NoSafepoint(const NoSafepoint&) = delete;
  NoSafepoint& operator=(const NoSafepoint&) = delete;

  // `thread` is the calling thread's state as a Safepoint knows it.
  [[nodiscard]] static bool is_open(const detail::ThreadState& thread = fencepost_this_thread) noexcept {
    return thread.no_safepoint_depth != 0 || fencepost_this_thread.no_safepoint_depth != 0;
  }

  static void refuse(const char* action, const detail::ThreadState& thread = fencepost_this_thread) {
    if (is_open(thread)) throw std::logic_error(std::string("cannot ") + action + " inside a NoSafepoint scope");
  }

 private:
  explicit NoSafepoint(detail::ThreadState& thread) noexcept : thread_(thread) { ++thread_.no_safepoint_depth; }

  detail::ThreadState& thread_;
};

}  // namespace fencepost
