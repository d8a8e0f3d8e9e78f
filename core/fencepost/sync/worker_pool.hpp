// A pool of threads that run one task side by side.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/no_cancellation.hpp>

namespace fencepost {

// Runs a task on several workers at once. The caller is worker 0, so a pool of one has no thread and wakes nobody.
class WorkerPool {
 public:
  explicit WorkerPool(unsigned size) {
    if (size == 0) {
      throw std::invalid_argument("a worker pool needs at least one worker");
    }
    threads_.resize(size - 1);
    start_missing_threads(size);
  }

  [[nodiscard]] unsigned size() const noexcept { return static_cast<unsigned>(threads_.size()) + 1; }

  [[nodiscard]] bool has_thread(std::thread::id id) const noexcept {
    return std::ranges::any_of(threads_, [id](const auto& thread) { return thread != nullptr && thread->id() == id; });
  }

  // Calls `task(id)` for each id below `count`, each on a thread of its own, and returns when all have ended. If some
  // threw, it rethrows the exception of the lowest id. A pool runs one task at a time.
  template <class Callable>
  void run(unsigned count, Callable&& task) {
    if (count == 0 || count > size()) {
      throw std::invalid_argument("cannot run " + std::to_string(count) + " workers in a pool of " +
                                  std::to_string(size()));
    }
    // Relaxed: this only detects misuse.
    if (busy_.exchange(true, std::memory_order_relaxed)) {
      throw std::logic_error("the worker pool is already running a task");
    }
    const Busy busy{busy_};
    start_missing_threads(count);
    const Task shared(std::ref(task));
    for (unsigned id = 1; id < count; ++id) {
      threads_[id - 1]->start(&shared);
    }
    std::exception_ptr first_error = attempt(shared, 0);
    for (unsigned id = 1; id < count; ++id) {
      if (threads_[id - 1] == nullptr) throw std::logic_error("a forked child cannot finish its parent's task");
      std::exception_ptr error = threads_[id - 1]->finish();
      if (!first_error) {
        first_error = std::move(error);
      }
    }
    if (first_error) {
      std::rethrow_exception(first_error);
    }
  }

 private:
  using Task = std::function<void(unsigned)>;

  struct Busy {
    std::atomic<bool>& flag;
    ~Busy() { flag.store(false, std::memory_order_relaxed); }
  };

  // A forked child has lost them all, and starts those that it comes to need.
  void start_missing_threads(unsigned count) {
    for (unsigned id = 1; id < count; ++id) {
      if (threads_[id - 1] == nullptr) threads_[id - 1] = std::make_unique<Thread>(id);
    }
  }

  void forget_threads() noexcept {
    for (std::unique_ptr<Thread>& thread : threads_) detail::renew(thread);
    detail::renew(busy_);
  }

  static std::exception_ptr attempt(const Task& task, unsigned id) noexcept {
    try {
      task(id);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  // `turn_` says who owns `task_` and `error_`. Workers share no lock, so they do not contend.
  class Thread {
   public:
    explicit Thread(unsigned id) : thread_([this, id] { serve(id); }) {}
    ~Thread() {
      const detail::NoCancellation uninterrupted;
      start(nullptr);
      thread_.join();
    }
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

    [[nodiscard]] std::thread::id id() const noexcept { return thread_.get_id(); }

    void start(const Task* task) noexcept {
      task_ = task;
      pass_to(Side::kWorker);
    }

    std::exception_ptr finish() noexcept {
      wait_for(Side::kCaller);
      return std::exchange(error_, nullptr);
    }

   private:
    enum class Side : bool { kCaller, kWorker };

    void serve(unsigned id) noexcept {
      for (wait_for(Side::kWorker); task_ != nullptr; wait_for(Side::kWorker)) {
        error_ = attempt(*task_, id);
        pass_to(Side::kCaller);
      }
    }

    void pass_to(Side side) noexcept {
      {
        const std::lock_guard lock(mutex_);
        turn_ = side;
      }
      turn_changed_.notify_all();
    }

    void wait_for(Side side) noexcept {
      std::unique_lock lock(mutex_);
      detail::wait_until_true(turn_changed_, lock, [&] { return turn_ == side; });
    }

    std::mutex mutex_;
    std::condition_variable turn_changed_;
    Side turn_ = Side::kCaller;
    const Task* task_ = nullptr;
    std::exception_ptr error_;
    std::thread thread_;
  };

  std::vector<std::unique_ptr<Thread>> threads_;
  std::atomic<bool> busy_{false};
  const detail::AfterFork after_fork_{[this] { forget_threads(); }};
};

}  // namespace fencepost
