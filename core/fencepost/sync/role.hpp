// What a thread is to a safepoint protocol, and the nesting rules that follow from it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include <fencepost/sync/fair_lock.hpp>
#include <fencepost/sync/gate.hpp>
#include <fencepost/sync/no_safepoint.hpp>
#include <fencepost/sync/thread_state.hpp>

namespace fencepost::detail {

// What the threads of one Safepoint share.
struct Protocol {
  Gate mutators;
  Gate suspendible_set;
  FairLock pause_lock;  // Held whenever a gate is closed.
  ThreadState& (*const this_thread)() noexcept = []() noexcept -> ThreadState& { return fencepost_this_thread; };
};

// A thread's part in one protocol. Each thread lists those that it holds, to keep two rules:
// - It has one part in a protocol, or it would wait for itself.
// - It runs, as a mutator or worker, in one protocol at a time. Otherwise two pauses could each stop a thread that the
//   other waits for.
class Role {
 public:
  enum Kind : std::uint8_t { kMutator, kWorker, kPause };

  Role(Protocol& protocol, Kind kind) noexcept : protocol_(protocol), kind_(kind) {}
  ~Role() {
    if (held_) drop();
  }
  Role(const Role&) = delete;
  Role& operator=(const Role&) = delete;

  [[nodiscard]] static Role* of_this_thread(const Protocol& protocol) noexcept {
    return find(protocol, [&](const Role& role) { return role.is_in(protocol); });
  }

  // What this thread must give up, if anything, to wait for a pause of `protocol`. Throws if it may not wait.
  [[nodiscard]] static Role* to_block(const Protocol& protocol) {
    NoSafepoint::refuse("block", protocol.this_thread());
    if (const Role* own = of_this_thread(protocol); own != nullptr && own->kind_ == kPause) {
      throw std::logic_error("cannot wait for a safepoint or a collection inside a safepoint operation");
    }
    return running(protocol);
  }

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is_held() const noexcept { return held_; }
  [[nodiscard]] bool is_in(const Protocol& protocol) const noexcept { return &protocol_ == &protocol; }
  [[nodiscard]] Gate& gate() const noexcept {
    return kind_ == kMutator ? protocol_.mutators : protocol_.suspendible_set;
  }

  void refuse_in_no_safepoint(const char* action) const { NoSafepoint::refuse(action, protocol_.this_thread()); }

  // Checks the rules first, because taking the role may block for good if they are broken.
  void checked_take(const char* action) {
    refuse_in_no_safepoint(action);
    if (const Role* other = of_this_thread(protocol_)) refuse(action, other->name());
    if (const Role* other = running(protocol_)) {
      refuse(action, other->name() + " of another Safepoint, and must first be Blocked there");
    }
    take();
  }

  void checked_drop(const char* action) {
    refuse_in_no_safepoint(action);
    if (of_this_thread(protocol_) != this) refuse(action, "not " + name());
    drop();
  }

  void take() noexcept {
    if (kind_ != kPause && !std::exchange(admitted_, false)) enter();
    next_ = std::exchange(protocol_.this_thread().roles, this);
    held_ = true;
  }

  // For a pause to call on a role that is not held: no other pause begins until its thread has taken it and polled.
  // The caller must order the end of this pause before that take.
  void admit() noexcept {
    gate().admit();
    admitted_ = true;
  }

  // Lets a pending safepoint run.
  [[gnu::cold, gnu::noinline]] void stand_aside() noexcept {
    if (held_ && !NoSafepoint::is_open(protocol_.this_thread())) {
      gate().leave();
      enter();
    }
  }

 private:
  static Role* find(const Protocol& protocol, auto is_wanted) noexcept {
    for (const ThreadState* thread : {&protocol.this_thread(), &fencepost_this_thread}) {
      for (Role* role = thread->roles; role != nullptr; role = role->next_) {
        if (is_wanted(*role)) return role;
      }
    }
    return nullptr;
  }

  static Role* running(const Protocol& protocol) noexcept {
    return find(protocol, [](const Role& role) { return role.kind_ != kPause; });
  }

  [[noreturn]] static void refuse(const char* action, const std::string& standing) {
    throw std::logic_error(std::string("cannot ") + action + ": this thread is " + standing);
  }

  [[nodiscard]] std::string name() const {
    return std::array{"a running mutator", "in the suspendible set", "running a safepoint operation"}[kind_];
  }

  // A worker that finds its gate closed queues with the pauses, so that a stream of them cannot starve a collection.
  void enter() noexcept {
    if (kind_ == kMutator) return gate().enter();
    if (gate().try_enter()) return;
    const std::lock_guard between_pauses(protocol_.pause_lock);
    gate().enter();
  }

  void drop() noexcept {
    Role** link = &protocol_.this_thread().roles;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    held_ = false;
    if (kind_ != kPause) gate().leave();
  }

  Protocol& protocol_;
  Role* next_ = nullptr;
  const Kind kind_;
  bool held_ = false;
  bool admitted_ = false;
};

}  // namespace fencepost::detail
