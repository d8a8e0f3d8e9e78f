// A mutator's roots.
#pragma once

#include <atomic>

#include "models/oracles/reference_heap/object.hpp"

namespace reference_heap {

struct Method;

// Keeps an object alive and follows it when it moves. A handle and its copies belong to the mutator that made it: no
// other thread may touch them, nor may that one while it is blocked or after it has detached.
//
// A mutator's handles form a ring, which a copy joins beside its original. Relaxed: only a pause shares them.
class Handle {
 public:
  Handle() = default;  // Null, and in a ring of its own.
  Handle(const Handle& other) noexcept { *this = other; }
  ~Handle() { leave_ring(); }

  Handle& operator=(const Handle& other) noexcept {
    if (this == &other) return *this;
    leave_ring();
    previous_ = &other;
    next_ = other.next_;
    previous_->next_ = next_->previous_ = this;
    slot_.store(other.slot_.load(std::memory_order_relaxed), std::memory_order_relaxed);
    method_ = other.method_;
    return *this;
  }

  explicit operator bool() const { return slot_.load(std::memory_order_relaxed) != nullptr; }

  // For a handle that is a frame, the method version that it runs.
  Method* method() const { return method_; }
  // For the collector. It may hold an old copy.
  Slot& slot() const { return slot_; }

  Handle beside(Object* object, Method* method = nullptr) const {
    Handle handle(*this);
    handle.slot_.store(object, std::memory_order_relaxed);
    handle.method_ = method;
    return handle;
  }

  void for_each_other(auto visit) const {
    for (const Handle* handle = next_; handle != this; handle = handle->next_) visit(*handle);
  }

 private:
  void leave_ring() noexcept {
    previous_->next_ = next_;
    next_->previous_ = previous_;
  }

  mutable Slot slot_{nullptr};
  Method* method_ = nullptr;
  mutable const Handle* previous_ = this;
  mutable const Handle* next_ = this;
};

}  // namespace reference_heap
