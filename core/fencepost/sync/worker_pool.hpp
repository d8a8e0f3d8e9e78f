// A pool of threads that run one task side by side.
#pragma once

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

namespace fencepost {

// Runs a task on several workers at once. The caller is worker 0, so a pool of one has no thread and wakes nobody.
class WorkerPool {
 public:
  explicit WorkerPool(unsigned size) {
    if (size == 0) {
      throw std::invalid_argument("a worker pool needs at least one worker");
    }
    for (unsigned id = 1; id < size; ++id) {
      threads_.push_back(std::make_unique<Thread>(id));
    }
  }

  [[nodiscard]] unsigned size() const noexcept { return static_cast<unsigned>(threads_.size()) + 1; }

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
    const Task shared(std::ref(task));
    for (unsigned id = 1; id < count; ++id) {
      threads_[id - 1]->start(&shared);
    }
    std::exception_ptr first_error = attempt(shared, 0);
    for (unsigned id = 1; id < count; ++id) {
      std::exception_ptr error = threads_[id - 1]->finish();
      if (!first_error) {
        first_error = std::move(error);
      }
    }
    busy_.store(false, std::memory_order_relaxed);
    if (first_error) {
      std::rethrow_exception(first_error);
    }
  }

 private:
  using Task = std::function<void(unsigned)>;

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
      start(nullptr);
      thread_.join();
    }
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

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
      turn_changed_.wait(lock, [&] { return turn_ == side; });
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
};

}  // namespace fencepost
