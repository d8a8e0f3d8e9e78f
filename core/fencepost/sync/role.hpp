// What a thread is to a safepoint protocol, and the nesting rules that follow from it.
#pragma once

#include <stdexcept>
#include <string>

#include <fencepost/sync/gate.hpp>

namespace fencepost {

class Safepoint;

// While it lives, the thread does not stop for any safepoint: a poll returns at once, and attaching, blocking, joining,
// leaving and yielding are refused. A heap opens one in each evacuation scope, where other threads may wait for this
// one without yielding. So a worker joins the suspendible set before that scope and leaves after it.
class NoSafepoint {
 public:
  NoSafepoint() noexcept { ++depth_; }
  ~NoSafepoint() { --depth_; }
  NoSafepoint(const NoSafepoint&) = delete;
  NoSafepoint& operator=(const NoSafepoint&) = delete;

  [[nodiscard]] static bool is_open() noexcept { return depth_ != 0; }

  static void refuse(const char* action) {
    if (is_open()) {
      throw std::logic_error(std::string("cannot ") + action + " inside a NoSafepoint scope");
    }
  }

 private:
  static inline thread_local unsigned depth_ = 0;
};

namespace detail {

// A thread's part in one safepoint protocol: running mutator, joined worker or, with no gate, a thread of the pause.
// A thread with two parts in one protocol would wait for itself, so each thread lists those that it holds.
class Role {
 public:
  Role(const Safepoint& safepoint, Gate* gate, const char* name) noexcept
      : safepoint_(safepoint), gate_(gate), name_(name) {}
  explicit Role(const Safepoint& safepoint) noexcept : Role(safepoint, nullptr, "running a safepoint operation") {}
  ~Role() {
    if (held_) {
      drop();
    }
  }
  Role(const Role&) = delete;
  Role& operator=(const Role&) = delete;

  [[nodiscard]] static Role* of_this_thread(const Safepoint& safepoint) noexcept {
    Role* role = first_;
    while (role != nullptr && &role->safepoint_ != &safepoint) {
      role = role->next_;
    }
    return role;
  }

  [[nodiscard]] bool is_held() const noexcept { return held_; }
  [[nodiscard]] bool is_pause() const noexcept { return gate_ == nullptr; }

  // Checks the rules first, because taking the role may block for good if they are broken.
  void checked_take(const char* action) {
    NoSafepoint::refuse(action);
    if (const Role* other = of_this_thread(safepoint_)) {
      throw std::logic_error(std::string("cannot ") + action + ": this thread is " + other->name_);
    }
    take();
  }

  void checked_drop(const char* action) {
    NoSafepoint::refuse(action);
    if (of_this_thread(safepoint_) != this) {
      throw std::logic_error(std::string("cannot ") + action + ": this thread is not " + name_);
    }
    drop();
  }

  void take() noexcept {
    if (gate_ != nullptr) {
      gate_->enter();
    }
    next_ = first_;
    first_ = this;
    held_ = true;
  }

  // Lets a pending safepoint run.
  [[gnu::cold, gnu::noinline]] void stand_aside() noexcept {
    if (held_ && !NoSafepoint::is_open()) {
      gate_->leave();
      gate_->enter();
    }
  }

 private:
  void drop() noexcept {
    Role** link = &first_;
    while (*link != this) {
      link = &(*link)->next_;
    }
    *link = next_;
    held_ = false;
    if (gate_ != nullptr) {
      gate_->leave();
    }
  }

  static inline thread_local Role* first_ = nullptr;

  const Safepoint& safepoint_;
  Gate* gate_;
  const char* name_;
  Role* next_ = nullptr;
  bool held_ = false;
};

}  // namespace detail
}  // namespace fencepost
