// What threads ask of the control thread, and how they learn that it is done.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include <fencepost/collector/policy.hpp>
#include <fencepost/collector/retries.hpp>
#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/no_cancellation.hpp>

namespace fencepost {

enum class Request : std::uint8_t {
  kConcurrent,         // Served by any collection whose marking starts after it.
  kFull,               // Served by a full collection that starts after it.
  kAllocationFailure,  // Cancels a concurrent cycle; served by a degenerated or full collection that starts after it.
};

enum class Outcome : std::uint8_t {
  kCollected,
  kFullyCollected,  // A full collection that started after the request has ended.
  kShutDown,        // The collector stopped first.
};

enum class Cancellation : std::uint8_t { kNone, kAllocationFailure, kShutdown };

struct Ticket {
  Request request = Request::kConcurrent;
  std::uint64_t number = 0;
};

namespace detail {

// The number of requests of each kind.
class Tally {
 public:
  std::uint64_t& operator[](Request request) { return counts_[static_cast<std::size_t>(request)]; }
  std::uint64_t operator[](Request request) const { return counts_[static_cast<std::size_t>(request)]; }
  bool includes(Ticket ticket) const { return (*this)[ticket.request] >= ticket.number; }
  bool operator==(const Tally&) const = default;

 private:
  std::array<std::uint64_t, 3> counts_{};
};

// Requests are numbered and never cleared. One is pending while its number is above the last one served, and the
// control thread serves only numbers that it read before the collection began. So no request can be erased.
class Requests {
 public:
  struct Pending {
    Demand demand;
    Tally asked;
  };

  Ticket post(Request request) {
    Ticket ticket{request};
    tell_control([&] { ticket.number = ++asked_[request]; });
    return ticket;
  }
  // An allocation failure. The caller must then await the retry.
  void post(Retry& retry) {
    tell_control([&] {
      if (!stopped_) retries_.push_back(&retry);
      ++asked_[Request::kAllocationFailure];
    });
  }
  void post_allocation() {
    tell_control([&] { allocation_ = true; });
  }
  void post_shutdown() {
    tell_control([&] { shutdown_ = true; });
  }

  // Relaxed: whoever acts on a cancellation takes the mutex to learn more.
  Cancellation cancellation() const noexcept { return cancellation_.load(std::memory_order_relaxed); }

  std::exception_ptr failure() const {
    const std::lock_guard lock(mutex_);
    return failure_;
  }

  // The waits rethrow the exception that stopped the collector, if there was one.
  Outcome await(Ticket ticket) {
    std::unique_lock lock(mutex_);
    wait_until_true(progress_, lock, [&] { return served_.includes(ticket) || stopped_; });
    if (served_.includes(ticket)) {
      return served_by_full_.includes(ticket) ? Outcome::kFullyCollected : Outcome::kCollected;
    }
    rethrow_failure();
    return Outcome::kShutDown;
  }
  // False if the collector stopped first.
  bool await(const Retry& retry) {
    std::unique_lock lock(mutex_);
    wait_until_true(progress_, lock, [&] { return retry.answered || stopped_; });
    if (!retry.answered) rethrow_failure();
    return retry.answered;
  }
  void await_idle() {
    std::unique_lock lock(mutex_);
    wait_until_true(progress_, lock, [&] { return (!working_ && !has_work()) || stopped_; });
    rethrow_failure();
  }
  void await_stop() {
    std::unique_lock lock(mutex_);
    wait_until_true(progress_, lock, [&] { return stopped_; });
    rethrow_failure();
  }

  // The rest is for the control thread. This reports all that it has served, and sleeps until there is more to do
  // or a periodic cycle is due.
  Pending serve_and_wait(const Tally& served, const Tally& served_by_full, std::optional<TimePoint> due = {}) {
    std::unique_lock lock(mutex_);
    served_ = served;
    served_by_full_ = served_by_full;
    derive_cancellation();
    working_ = false;
    progress_.notify_all();
    const auto is_asked = [&] { return has_work(); };
    due ? static_cast<void>(work_.wait_until(lock, *due, is_asked)) : work_.wait(lock, is_asked);
    const bool periodic = !has_work();
    working_ = true;
    return {{.shutdown = shutdown_,
             .allocation_failure = is_pending(Request::kAllocationFailure),
             .full = is_pending(Request::kFull),
             .concurrent = is_pending(Request::kConcurrent),
             .allocation = std::exchange(allocation_, false),
             .periodic = periodic},
            asked_};
  }

  Tally asked() {
    const std::lock_guard lock(mutex_);
    return asked_;
  }

  // The number of the latest allocation failure. The retries of those up to it go to the end of `waiting`.
  std::uint64_t take_failures(RetryList& waiting) {
    const std::lock_guard lock(mutex_);
    waiting.splice(waiting.end(), retries_);
    return asked_[Request::kAllocationFailure];
  }

  // After their pause. Those that are still waiting get another.
  void answer(Retries& retries) {
    const std::lock_guard lock(mutex_);
    for (Retry* retry : std::exchange(retries.decided, {})) retry->answered = true;
    if (!retries.waiting.empty()) ++asked_[Request::kAllocationFailure];
    progress_.notify_all();
  }

  // Releases every waiter, present and future.
  void report_stop(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    stopped_ = shutdown_ = true;
    failure_ = std::move(failure);
    derive_cancellation();
    progress_.notify_all();
  }

  // In a forked child, which has no control thread.
  void stop_in_child() noexcept {
    renew(mutex_, work_, progress_, retries_);
    report_stop(failure_);
  }

 private:
  void tell_control(const auto& change) {
    {
      const std::lock_guard lock(mutex_);
      change();
      derive_cancellation();
    }
    work_.notify_one();
  }

  bool is_pending(Request request) const { return asked_[request] != served_[request]; }
  bool has_work() const { return shutdown_ || allocation_ || asked_ != served_; }
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  // The word is never cleared, only computed afresh under the mutex, so a stale read cannot erase a cancellation.
  void derive_cancellation() {
    Cancellation now = Cancellation::kNone;
    if (is_pending(Request::kAllocationFailure)) now = Cancellation::kAllocationFailure;
    if (shutdown_) now = Cancellation::kShutdown;
    // Workers poll this word, so it is written only when it changes.
    if (now != cancellation()) cancellation_.store(now, std::memory_order_relaxed);
  }

  alignas(64) std::atomic<Cancellation> cancellation_{Cancellation::kNone};
  alignas(64) mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  Tally asked_;
  Tally served_;
  Tally served_by_full_;
  RetryList retries_;
  bool allocation_ = false;
  bool shutdown_ = false;
  bool working_ = false;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace detail
}  // namespace fencepost
