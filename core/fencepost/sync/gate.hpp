// The counting gate under both safepoints and the suspendible set.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/no_cancellation.hpp>

namespace fencepost::detail {

// Threads enter and leave freely until one thread closes the gate; `close` returns when all of them are outside.
//
// The closed bit and the count of threads inside share one word, so entering and closing are ordered by that word
// alone and need no StoreLoad fence. Opening waits for no sleeper: one that misses an opening simply stays outside.
//
// Only threads that sleep or wake others take the mutex. std::atomic::wait would yield several times before sleeping,
// which with more threads than cores multiplies the time to reach a safepoint.
class Gate {
 public:
  // Relaxed: only a hint to call `leave` and `enter`, which do the ordering.
  [[nodiscard]] bool is_closed() const noexcept { return (peek() & kClosed) != 0; }

  // False if the gate is closed.
  bool try_enter() noexcept {
    for (std::uint32_t seen = peek(); (seen & kClosed) == 0;) {
      // Acquire: pairs with `open`, to see what was done while the gate was closed.
      if (state_.compare_exchange_strong(seen, seen + kOneThread, std::memory_order_acquire,
                                         std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  void enter() noexcept {
    if (try_enter()) return;
    const NoCancellation uninterrupted;
    do {
      std::unique_lock lock(mutex_);
      while (is_closed()) opened_[openings_ % opened_.size()].wait(lock);
    } while (!try_enter());
  }

  void leave() noexcept {
    // Release: publishes this thread's work to `close`.
    if (state_.fetch_sub(kOneThread, std::memory_order_release) == kClosed + kOneThread) {
      // Passing through the mutex puts the change either before the closer's last look or after it fell asleep.
      mutex_.lock();
      mutex_.unlock();
      emptied_.notify_one();
    }
  }

  // One thread at a time may close the gate and open it again.
  void close() noexcept {
    // Acquire, both times: pairs with every `leave`, since the updates of `state_` form one release sequence.
    if (state_.fetch_add(kClosed, std::memory_order_acquire) == 0) return;
    std::unique_lock lock(mutex_);
    wait_until_true(emptied_, lock, [&] { return state_.load(std::memory_order_acquire) == kClosed; });
  }

  void open() noexcept {
    // Release: publishes what was done while the gate was closed to `enter`.
    state_.fetch_sub(kClosed, std::memory_order_release);
    std::unique_lock lock(mutex_);
    std::condition_variable& sleepers = opened_[openings_++ % opened_.size()];
    lock.unlock();
    sleepers.notify_all();
  }

  // For the thread that closed the gate: counts in another, which goes in without `enter` once the gate is open.
  // Relaxed: the caller orders that.
  void admit() noexcept { state_.fetch_add(kOneThread, std::memory_order_relaxed); }

  // In a forked child.
  void reset(bool closed, bool inside) noexcept {
    renew(mutex_, emptied_, opened_);
    std::construct_at(&state_, (closed ? kClosed : 0) + (inside ? kOneThread : 0));
  }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOneThread = 2;

  std::uint32_t peek() const noexcept { return state_.load(std::memory_order_relaxed); }

  alignas(64) std::atomic<std::uint32_t> state_{0};
  alignas(64) std::mutex mutex_;
  std::condition_variable emptied_;
  // Used in turn, because glibc's notify_all can wait for a thread that an earlier one woke and that has not yet run.
  std::array<std::condition_variable, 16> opened_;
  std::size_t openings_ = 0;
};

}  // namespace fencepost::detail
