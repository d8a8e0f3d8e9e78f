// The counting gate under both safepoints and the suspendible set.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace fencepost::detail {

// Threads enter and leave freely until one thread closes the gate; `close` returns when all of them are outside.
//
// The closed bit and the count of threads inside share one word, so entering and closing are ordered by that word
// alone and need no StoreLoad fence. Opening waits for no sleeper: one that misses an opening simply stays outside.
//
// The mutex guards no data; it only makes sleeping safe. std::atomic::wait would yield several times first, which with
// more threads than cores multiplies the time to reach a safepoint.
class Gate {
 public:
  // Relaxed: only a hint to call `leave` and `enter`, which do the ordering.
  [[nodiscard]] bool is_closed() const noexcept { return (peek() & kClosed) != 0; }

  void enter() noexcept {
    std::uint32_t seen = peek();
    do {
      if ((seen & kClosed) != 0) {
        std::unique_lock lock(mutex_);
        opened_.wait(lock, [&] { return ((seen = peek()) & kClosed) == 0; });
      }
      // Acquire: pairs with `open`, to see what was done while the gate was closed.
    } while (
        !state_.compare_exchange_strong(seen, seen + kOneThread, std::memory_order_acquire, std::memory_order_relaxed));
  }

  void leave() noexcept {
    // Release: publishes this thread's work to `close`.
    if (state_.fetch_sub(kOneThread, std::memory_order_release) == kClosed + kOneThread) wake(emptied_);
  }

  // One thread at a time may close the gate and open it again.
  void close() noexcept {
    // Acquire, both times: pairs with every `leave`, since the updates of `state_` form one release sequence.
    if (state_.fetch_add(kClosed, std::memory_order_acquire) == 0) return;
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return state_.load(std::memory_order_acquire) == kClosed; });
  }

  void open() noexcept {
    // Release: publishes what was done while the gate was closed to `enter`.
    state_.fetch_sub(kClosed, std::memory_order_release);
    wake(opened_);
  }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOneThread = 2;

  std::uint32_t peek() const noexcept { return state_.load(std::memory_order_relaxed); }

  // Passing through the mutex puts the change either before a sleeper's last look or after it fell asleep.
  void wake(std::condition_variable& sleepers) noexcept {
    mutex_.lock();
    mutex_.unlock();
    sleepers.notify_all();
  }

  alignas(64) std::atomic<std::uint32_t> state_{0};
  alignas(64) std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable emptied_;
};

}  // namespace fencepost::detail
