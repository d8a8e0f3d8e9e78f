// A lock that threads get in the order in which they asked for it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/no_cancellation.hpp>

namespace fencepost::detail {

// A std::mutex lets a thread that unlocks and locks again keep a sleeping one out for ever.
class FairLock {
 public:
  void lock() noexcept {
    std::unique_lock lock(mutex_);
    const std::uint64_t ticket = tickets_++;
    wait_until_true(turn_changed_, lock, [&] { return turn_ == ticket; });
  }

  void unlock() noexcept {
    std::unique_lock lock(mutex_);
    if (++turn_ == tickets_) return;
    lock.unlock();
    turn_changed_.notify_all();
  }

  // In a forked child.
  void reset(bool held) noexcept {
    renew(mutex_, turn_changed_, turn_);
    tickets_ = held ? 1 : 0;
  }

 private:
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::uint64_t tickets_ = 0;
  std::uint64_t turn_ = 0;
};

}  // namespace fencepost::detail
