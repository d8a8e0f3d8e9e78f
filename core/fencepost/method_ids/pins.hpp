// Lets any thread, even in a signal handler, keep a method from being freed while it reads it.
#pragma once

#include <atomic>
#include <cstdint>
#include <fencepost/sync/after_fork.hpp>
#include <mutex>
#include <thread>

namespace fencepost::method_ids_detail {

// Counts the readers that are under way. They are counted on two sides, and a waiter turns new ones to the side that it
// is not waiting for, so that a stream of readers cannot keep it for ever.
class Pins {
 public:
  struct Ticket {
    std::uint64_t unit;
    unsigned forks;
  };

  Ticket pin() noexcept {
    // Relaxed: either side is safe.
    const std::uint64_t unit = unit_of(side_.load(std::memory_order_relaxed));
    // Acquire: pairs with the update in await(). A reader that the waiter did not see finds the ids dead or moved.
    counts_.fetch_add(unit, std::memory_order_acquire);
    return {unit, forks_};
  }

  void unpin(Ticket ticket) noexcept {
    // Release: the reader's accesses to the method come before await() returns.
    if (ticket.forks == forks_) counts_.fetch_sub(ticket.unit, std::memory_order_release);
  }

  // Returns when each pin that was held at the call has ended.
  void await() noexcept {
    const std::lock_guard one_at_a_time(waiting_);  // Two could each turn readers to the side of the other.
    // Release: publishes the caller's changes of ids to pin(). Acquire, here and below: pairs with unpin().
    const std::uint64_t held = counts_.fetch_add(0, std::memory_order_acq_rel);
    for (const bool side : {false, true}) {
      const std::uint64_t mask = unit_of(side) * UINT32_MAX;
      if ((held & mask) == 0) continue;
      while ((counts_.load(std::memory_order_acquire) & mask) != 0) {
        if (side_.load(std::memory_order_relaxed) == side) side_.store(!side, std::memory_order_relaxed);
        std::this_thread::yield();
      }
    }
  }

 private:
  static constexpr std::uint64_t unit_of(bool side) noexcept { return std::uint64_t{1} << (side ? 32U : 0U); }

  // The threads that held them are gone, or did the fork.
  void drop_all() noexcept {
    detail::renew(counts_, waiting_);
    ++forks_;
  }

  alignas(64) std::atomic<std::uint64_t> counts_{0};
  std::atomic<bool> side_{false};
  unsigned forks_ = 0;
  std::mutex waiting_;
  const detail::AfterFork after_fork_{[this] { drop_all(); }};
};

}  // namespace fencepost::method_ids_detail
