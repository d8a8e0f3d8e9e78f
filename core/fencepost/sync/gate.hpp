// The counting gate under both safepoints and the suspendible set.
#pragma once

#include <atomic>
#include <cstdint>

namespace fencepost::detail {

// Threads enter and leave freely until one thread closes the gate; `close` returns when all of them are outside.
//
// The closed bit and the count of threads inside share one word, so entering and closing are ordered by that word
// alone and need no StoreLoad fence. Opening waits for nobody: a sleeper that misses an opening simply stays outside.
//
// Every write that precedes a notification is an update, never a store. libstdc++ skips the wake-up if it then reads
// that nobody waits, and that read can pass a plain store.
class alignas(64) Gate {
 public:
  // Relaxed: only a hint to call `leave` and `enter`, which do the ordering.
  [[nodiscard]] bool is_closed() const noexcept { return (state_.load(std::memory_order_relaxed) & kClosed) != 0; }

  void enter() noexcept {
    std::uint32_t seen = state_.load(std::memory_order_relaxed);
    for (;;) {
      if ((seen & kClosed) != 0) {
        state_.wait(seen, std::memory_order_relaxed);
        seen = state_.load(std::memory_order_relaxed);
        continue;
      }
      // Acquire: pairs with `open`, to see what was done while the gate was closed.
      if (state_.compare_exchange_strong(seen, seen + kOneThread, std::memory_order_acquire,
                                         std::memory_order_relaxed)) {
        return;
      }
    }
  }

  void leave() noexcept {
    // Release: publishes this thread's work to `close`.
    if (state_.fetch_sub(kOneThread, std::memory_order_release) == kClosed + kOneThread) {
      // Release: pairs with the wait in `close`, which must then find the count at zero.
      times_emptied_.fetch_add(1, std::memory_order_release);
      times_emptied_.notify_one();
    }
  }

  // One thread at a time may close the gate and open it again.
  void close() noexcept {
    if (state_.fetch_add(kClosed, std::memory_order_relaxed) != 0) {
      // Acquire: pairs with the last thread to leave.
      times_emptied_.wait(times_awaited_++, std::memory_order_acquire);
    }
    // Acquire: pairs with every `leave`, since the updates of `state_` form one release sequence.
    static_cast<void>(state_.load(std::memory_order_acquire));
  }

  void open() noexcept {
    // Release: publishes what was done while the gate was closed to `enter`.
    state_.fetch_sub(kClosed, std::memory_order_release);
    state_.notify_all();
  }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kOneThread = 2;

  std::atomic<std::uint32_t> state_{0};
  // The closer sleeps on a word of its own, so that waking it does not wake the threads that have already stopped.
  std::atomic<std::uint32_t> times_emptied_{0};
  std::uint32_t times_awaited_ = 0;
};

}  // namespace fencepost::detail
