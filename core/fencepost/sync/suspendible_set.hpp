// The scopes of concurrent workers that must stand still during a pause.
#pragma once

#include <fencepost/sync/role.hpp>
#include <fencepost/sync/safepoint.hpp>

namespace fencepost {

// Joins the thread to a safepoint's suspendible set for the scope: it then holds off pauses until it yields or leaves.
// An inactive joiner does nothing, so one task can serve both a concurrent phase and a pause.
// A call that breaks the nesting rules throws std::logic_error before it could block.
class SuspendibleJoiner {
 public:
  explicit SuspendibleJoiner(Safepoint& safepoint, bool active = true)
      : role_(protocol_of(safepoint), detail::Role::kWorker), active_(active) {
    join();
  }

  void join() {
    if (active_) {
      role_.checked_take("join the suspendible set");
    }
  }

  void leave() {
    if (active_) {
      role_.checked_drop("leave the suspendible set");
    }
  }

  [[nodiscard]] bool should_yield() const noexcept { return role_.is_held() && role_.gate().is_closed(); }

  // Stops here if a safepoint is pending.
  void yield() {
    role_.refuse_in_no_safepoint("yield");
    if (should_yield()) {
      role_.stand_aside();
    }
  }

 private:
  friend class SuspendibleLeaver;

  detail::Role role_;
  bool active_;
};

// Leaves the set for the scope, as a worker must while it waits for another. Its end waits out any pause.
class SuspendibleLeaver {
 public:
  explicit SuspendibleLeaver(SuspendibleJoiner& joiner, bool active = true)
      : joiner_(joiner), active_(active && joiner.active_) {
    if (active_) {
      joiner_.leave();
    }
  }
  ~SuspendibleLeaver() {
    if (active_ && !joiner_.role_.is_held()) {
      joiner_.role_.take();
    }
  }
  SuspendibleLeaver(const SuspendibleLeaver&) = delete;
  SuspendibleLeaver& operator=(const SuspendibleLeaver&) = delete;

 private:
  SuspendibleJoiner& joiner_;
  bool active_;
};

}  // namespace fencepost
