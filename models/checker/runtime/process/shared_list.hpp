// A set in memory that several processes map. All its bytes start as zeros.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

namespace fencepost::checker {

class SpinLock {
 public:
  void lock() {
    while (held_.test_and_set(std::memory_order_acquire)) {
    }
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

template <class T, std::size_t kCapacity>
class SharedList {
 public:
  [[nodiscard]] const T* begin() const { return items_.data(); }
  [[nodiscard]] const T* end() const { return items_.data() + size(); }
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

  /// Returns the item's index, adding it if it is new, or kCapacity if the list is full.
  std::size_t add(const T& item) {
    const std::scoped_lock guard(lock_);
    std::size_t index = 0;
    while (index < size() && items_[index] != item) ++index;
    if (index == size() && index < kCapacity) {
      items_[index] = item;
      size_.store(index + 1, std::memory_order_release);
    }
    return index;
  }

  /// No other process may be using the list.
  void clear() { size_ = 0; }

 private:
  SpinLock lock_;
  std::atomic<std::size_t> size_;
  std::array<T, kCapacity> items_;
};

}  // namespace fencepost::checker
