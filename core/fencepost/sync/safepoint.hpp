// Safepoints, and the scopes of the mutators that they stop.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/sync/gate.hpp>
#include <fencepost/sync/role.hpp>

namespace fencepost {

// A mutator, running or blocked, as a pause sees it.
struct AttachedMutator {
  std::thread::id thread;
  void* context = nullptr;  // What its Mutator was given.
};

// Stops the threads of one runtime: its mutators, and the workers that have joined its suspendible set.
// It must outlive every scope that refers to it.
class Safepoint {
 public:
  // Calls `operation(const AtSafepoint&)` on this thread with all of them stopped, and returns its result. Operations
  // run one at a time, in the order of their calls. The caller may itself be a mutator or a joined worker. If the
  // operation throws, all resume.
  template <class Operation>
  decltype(auto) run(Operation&& operation);

  // Whether an operation is running, whoever's it is. Exact for mutators, joined workers and the threads of the
  // operation; for any other, it may have changed by the time it is returned. Async-signal-safe.
  // Relaxed, as its stores are: the gates order them for those threads.
  [[nodiscard]] bool is_at_safepoint() const noexcept { return stopped_.load(std::memory_order_relaxed); }

  // In the order in which they attached. It does not change until the operation ends.
  [[nodiscard]] const std::list<AttachedMutator>& mutators(const AtSafepoint& proof) const {
    if (!proof.is_of(*this)) throw std::invalid_argument("cannot walk the mutators in another Safepoint's operation");
    return attached_;
  }

  // For the core's own scopes.
  friend detail::Protocol& protocol_of(const Safepoint& safepoint) noexcept { return safepoint.protocol_; }

 private:
  friend class Mutator;

  class Stopped {
   public:
    // Workers first: mutators keep running while a worker is on its way to a yield.
    explicit Stopped(Safepoint& safepoint) noexcept : safepoint_(safepoint), turn_(safepoint.protocol_.pause_lock) {
      safepoint_.protocol_.suspendible_set.close();
      safepoint_.protocol_.mutators.close();
      safepoint_.stopped_.store(true, std::memory_order_relaxed);
    }
    ~Stopped() {
      safepoint_.stopped_.store(false, std::memory_order_relaxed);
      safepoint_.protocol_.mutators.open();
      safepoint_.protocol_.suspendible_set.open();
    }
    Stopped(const Stopped&) = delete;
    Stopped& operator=(const Stopped&) = delete;

   private:
    Safepoint& safepoint_;
    const std::lock_guard<detail::FairLock> turn_;
  };

  void forget_other_threads() noexcept {
    using detail::Role;
    const Role* const role = Role::of_this_thread(protocol_);
    const auto is = [role](Role::Kind kind) { return role != nullptr && role->kind() == kind; };
    protocol_.mutators.reset(is(Role::kPause), is(Role::kMutator));
    protocol_.suspendible_set.reset(is(Role::kPause), is(Role::kWorker));
    protocol_.pause_lock.reset(is(Role::kPause));
    std::construct_at(&stopped_, is(Role::kPause));
    attached_.remove_if([](const AttachedMutator& mutator) { return mutator.thread != std::this_thread::get_id(); });
  }

  mutable detail::Protocol protocol_;
  std::atomic<bool> stopped_{false};
  // Only running mutators change the list, so a pause reads it with no lock.
  std::mutex attached_mutex_;
  std::list<AttachedMutator> attached_;
  const detail::AfterFork after_fork_{[this] { forget_other_threads(); }, &attached_mutex_};
};

// Attaches the thread as a running mutator, first waiting out any pause, and detaches it at the end of the scope.
// Like every scope here, it must end on the thread that began it.
class Mutator {
 public:
  // Pauses find `context`, such as the runtime's record of this thread, in Safepoint::mutators.
  explicit Mutator(Safepoint& safepoint, void* context = nullptr)
      : gate_(safepoint.protocol_.mutators), attachment_(std::make_unique<Attachment>(safepoint, context)) {}

  // Stops here if a safepoint is pending. Otherwise it is one load and a branch.
  void poll() noexcept {
    if (gate_.is_closed()) [[unlikely]] {
      attachment_->role.stand_aside();
    }
  }

 private:
  friend class Blocked;

  struct Attachment {
    Attachment(Safepoint& to, void* context) : safepoint(to), role(to.protocol_, detail::Role::kMutator) {
      role.checked_take("attach a mutator");
      const std::lock_guard lock(safepoint.attached_mutex_);
      entry = safepoint.attached_.insert(safepoint.attached_.end(), {std::this_thread::get_id(), context});
    }
    ~Attachment() {
      const std::lock_guard lock(safepoint.attached_mutex_);
      safepoint.attached_.erase(entry);
    }

    Safepoint& safepoint;
    detail::Role role;
    std::list<AttachedMutator>::iterator entry;
  };

  detail::Gate& gate_;
  // Apart, so that no pointer to the mutator escapes and a polling loop can keep `gate_` in a register.
  const std::unique_ptr<Attachment> attachment_;
};

// While it lives, safepoints do not wait for this thread, which must leave the heap alone. Its end waits out any pause.
class Blocked {
 public:
  explicit Blocked(Mutator& mutator) : Blocked(&mutator.attachment_->role) {}

  // For code that any thread may call: it blocks a running mutator or a joined worker, and does nothing to others.
  // One that runs in another Safepoint is blocked there, or two threads could each wait for the other's pause.
  explicit Blocked(const Safepoint& safepoint) : Blocked(detail::Role::to_block(protocol_of(safepoint))) {}

  ~Blocked() {
    if (role_ != nullptr) role_->take();
  }
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;

 private:
  explicit Blocked(detail::Role* role) : role_(role) {
    if (role_ != nullptr) role_->checked_drop("block");
  }

  detail::Role* role_;
};

template <class Operation>
decltype(auto) Safepoint::run(Operation&& operation) {
  const Blocked caller(*this);
  detail::Role pause(protocol_, detail::Role::kPause);
  pause.take();
  const Stopped stopped(*this);
  const AtSafepoint proof(*this);
  return std::forward<Operation>(operation)(proof);
}

}  // namespace fencepost
