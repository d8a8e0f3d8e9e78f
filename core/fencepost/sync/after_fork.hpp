// Keeps an object usable in a forked child, which has only the thread that forked.
#pragma once

#include <pthread.h>

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace fencepost::detail {

// While it lives, `repair` runs in each forked child before `fork` returns there. Make it the last member of its owner.
// What `guard` protects is whole in the child. Any other lock may be held there by a thread that no longer exists.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair, std::mutex* guard = nullptr) noexcept
      : repair_(std::move(repair)), guard_(guard) {
    const std::lock_guard lock(list_.mutex);
    next_ = std::exchange(list_.first, this);
    if (next_ != nullptr) next_->link_ = &next_;
  }
  ~AfterFork() {
    const std::lock_guard lock(list_.mutex);
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
  }
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;

 private:
  struct List {
    std::mutex mutex;
    AfterFork* first;
  };

  [[gnu::visibility("hidden")]] static void lock_all() {
    of_this_library.mutex.lock();
    for (const AfterFork* each = of_this_library.first; each != nullptr; each = each->next_) {
      if (each->guard_ != nullptr) each->guard_->lock();
    }
  }

  template <bool kInChild>
  [[gnu::visibility("hidden")]] static void unlock_all() {
    for (const AfterFork* each = of_this_library.first; each != nullptr; each = each->next_) {
      if (kInChild) each->repair_();
      if (each->guard_ != nullptr) each->guard_->unlock();
    }
    of_this_library.mutex.unlock();
  }

  // Hidden, so that each shared library has its own list, as it has its own handlers, which go when it is unloaded.
  [[gnu::visibility("hidden")]] static constinit inline List of_this_library{};
  [[gnu::visibility("hidden")]] static inline const int registered =
      pthread_atfork(lock_all, unlock_all<false>, unlock_all<true>);

  const std::function<void()> repair_;
  std::mutex* const guard_;
  List& list_ = of_this_library;
  AfterFork** link_ = &list_.first;  // What points to this one.
  AfterFork* next_ = nullptr;
};

// Makes each object anew without destroying it: a lost thread may have held it, waited on it or left it half changed.
template <class... Objects>
void renew(Objects&... objects) {
  (std::construct_at(&objects), ...);
}

}  // namespace fencepost::detail
