// Safepoints, and the scopes of the mutators that they stop.
#pragma once

#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/sync/gate.hpp>
#include <fencepost/sync/role.hpp>

namespace fencepost {

// Stops the threads of one runtime: its mutators, and the workers that have joined its suspendible set.
// It must outlive every scope that refers to it.
class Safepoint {
 public:
  // Calls `operation(const AtSafepoint&)` on this thread with all of them stopped, and returns its result. Operations
  // run one at a time. The caller may itself be a mutator or a joined worker. If the operation throws, all resume.
  template <class Operation>
  decltype(auto) run(Operation&& operation);

 private:
  friend class Mutator;
  friend class SuspendibleJoiner;

  class Closed {
   public:
    explicit Closed(detail::Gate& gate) noexcept : gate_(gate) { gate_.close(); }
    ~Closed() { gate_.open(); }
    Closed(const Closed&) = delete;
    Closed& operator=(const Closed&) = delete;

   private:
    detail::Gate& gate_;
  };

  detail::Gate mutators_;
  detail::Gate suspendible_set_;
  std::mutex one_at_a_time_;
};

// Attaches the thread as a running mutator, first waiting out any pause, and detaches it at the end of the scope.
// Like every scope here, it must end on the thread that began it.
class Mutator {
 public:
  explicit Mutator(Safepoint& safepoint)
      : gate_(safepoint.mutators_), role_(std::make_unique<detail::Role>(safepoint, &gate_, "a running mutator")) {
    role_->checked_take("attach a mutator");
  }

  // Stops here if a safepoint is pending. Otherwise it is one load and a branch.
  void poll() noexcept {
    if (gate_.is_closed()) [[unlikely]] {
      role_->stand_aside();
    }
  }

 private:
  friend class Blocked;

  detail::Gate& gate_;
  // Apart, so that no pointer to the mutator escapes and a polling loop can keep `gate_` in a register.
  const std::unique_ptr<detail::Role> role_;
};

// While it lives, safepoints do not wait for this thread, which must leave the heap alone. Its end waits out any pause.
class Blocked {
 public:
  explicit Blocked(Mutator& mutator) : Blocked(mutator.role_.get()) {}

  // For code that any thread may call: it blocks a running mutator or a joined worker, and does nothing to others.
  explicit Blocked(const Safepoint& safepoint) : Blocked(detail::Role::of_this_thread(safepoint)) {}

  ~Blocked() {
    if (role_ != nullptr) {
      role_->take();
    }
  }
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;

 private:
  explicit Blocked(detail::Role* role) : role_(role) {
    NoSafepoint::refuse("block");
    if (role_ == nullptr) {
      return;
    }
    if (role_->is_pause()) {
      throw std::logic_error("cannot wait for a safepoint or a collection inside a safepoint operation");
    }
    role_->checked_drop("block");
  }

  detail::Role* role_;
};

template <class Operation>
decltype(auto) Safepoint::run(Operation&& operation) {
  const Blocked caller(*this);
  detail::Role pause(*this);
  pause.take();
  const std::lock_guard lock(one_at_a_time_);
  // Workers first: mutators keep running while a worker is on its way to a yield.
  const Closed workers(suspendible_set_);
  const Closed mutators(mutators_);
  const AtSafepoint proof(*this);
  return std::forward<Operation>(operation)(proof);
}

}  // namespace fencepost
