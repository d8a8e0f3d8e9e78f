// What the sinks that write files share: a lock, a queue, a thread that empties it, and the first failure.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include <fencepost/sync/after_fork.hpp>
#include <fencepost/sync/no_cancellation.hpp>
#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/output_config.hpp>
#include <fencepost/timing/output_file.hpp>
#include <fencepost/timing/signals.hpp>

namespace fencepost::detail {

// A failure is reported and never thrown into the collector, and no later event is written. A subclass's destructor
// must call close(). In a forked child the sink writes the child's events, and none of the parent's.
class FileSink : public EventSink {
 public:
  // Writes what is left, and closes the file.
  void close() noexcept {
    const NoCancellation uninterrupted;
    Lock lock(*this);
    if (closed_) return;
    if (!error_) attempt([&] { finish(); });
    closed_ = true;
    lock.unlock();
    work_.notify_one();
    if (writer_.joinable()) writer_.join();
    lock.lock();
    if (const std::error_code error = file_.close()) fail(error);
  }

  // The first failure to write, if there was one.
  std::error_code error() const {
    const std::lock_guard lock(mutex_);
    return error_;
  }

 protected:
  FileSink(OutputConfig config, std::string opening, WriteErrorHandler on_error)
      : config_(validated(std::move(config))),
        on_error_(std::move(on_error)),
        file_(config_, std::move(opening), [this] { stalled(); }) {}

  bool lacks_opening() const noexcept { return file_.lacks_opening(); }

  // Runs `action` under the lock, unless the sink has failed or is closed. The calls that follow are for actions.
  void locked(auto action) noexcept {
    const NoCancellation uninterrupted;
    Lock lock(*this);
    // Between collections the backlog is kept to its limit, so only a flood of other events comes to wait here.
    room_.wait(lock, [&] { return backlog_ / 2 <= std::max(config_.backlog_bytes, kLeastFlood) || error_; });
    if (!closed_ && !error_) attempt(action);
  }

  // Has the thread write it.
  void send(std::string piece) {
    start_writer();
    queue_.push_back(std::move(piece));
    backlog_ += queue_.back().size();
    work_.notify_one();
  }

  // Writes it now, so that no crash can lose it, unless that could wait for a reader. A sink uses this or send().
  void write_or_send(std::string piece) { file_.is_regular() ? deliver(piece) : send(std::move(piece)); }

  // Has the thread call send_held() within `delay`.
  void remind_within(Duration delay) {
    if (reminder_) return;
    start_writer();
    reminder_ = Clock::now() + delay;
    work_.notify_one();
  }

  // Not for actions, and not for pauses: waits for a disk to take all that was sent, or a reader to take enough.
  void keep_pace() noexcept {
    std::unique_lock lock(mutex_);
    wait_until_true(room_, lock,
                    [&] { return backlog_ <= (file_.is_regular() ? 0 : config_.backlog_bytes) || error_; });
  }

 private:
  static constexpr std::size_t kLeastFlood = std::size_t{1} << 19U;

  // The lock. Its holder tells the handler of a new failure only once it has let go, since the handler may block.
  struct Lock : std::unique_lock<std::mutex> {
    explicit Lock(FileSink& of) : unique_lock(of.mutex_), sink(of) {}
    ~Lock() {
      const std::error_code untold = std::exchange(sink.untold_, {});
      unlock();
      if (untold && sink.on_error_) sink.on_error_(sink.file_.name(), untold);
    }
    FileSink& sink;
  };

  // Under the lock: sends what the subclass holds back; sends its last words; drops its parent's state in a child.
  virtual void send_held() {}
  virtual void finish() = 0;
  virtual void forget_parent() noexcept {}
  // Perhaps on the thread, and then not under the lock.
  virtual void write(const OutputFile& file, std::string_view piece) const { file.write(piece); }

  void deliver(std::string_view piece) {
    file_.rotate_before(piece.size());
    write(file_, piece);
  }

  static std::error_code error_of(const auto& action) noexcept {
    try {
      action();
      return {};
    } catch (const std::system_error& failure) {
      return failure.code();
    } catch (const std::bad_alloc&) {
      return std::make_error_code(std::errc::not_enough_memory);
    }
  }

  void attempt(const auto& action) noexcept {
    if (const std::error_code error = error_of(action)) fail(error);
  }

  void fail(std::error_code error) {
    if (error_) return;
    error_ = untold_ = error;
    room_.notify_all();
  }

  // What is queued still goes out if the reader comes back before the sink is closed.
  void stalled() {
    const std::error_code timed_out = std::make_error_code(std::errc::timed_out);
    const Lock lock(*this);
    if (closed_) throw std::system_error(timed_out);
    if (backlog_ > config_.backlog_bytes) fail(timed_out);
  }

  void start_writer() {
    if (writer_.joinable()) return;
    const BlockedSignals inherited;  // The program's signals are for its own threads.
    writer_ = std::thread([this] { serve(); });
  }

  void send_reminded() noexcept {
    const Lock lock(*this);
    if (!closed_ && !error_) attempt([&] { send_held(); });
  }

  void serve() noexcept {
    Lock lock(*this);
    while (!closed_ || !queue_.empty()) {
      if (reminder_ && Clock::now() >= *reminder_) {
        reminder_.reset();
        lock.unlock();
        send_reminded();
        lock.lock();
      } else if (queue_.empty()) {
        reminder_ ? static_cast<void>(work_.wait_until(lock, TimePoint(*reminder_))) : work_.wait(lock);
      } else {
        const std::string& piece = queue_.front();
        lock.unlock();
        const std::error_code error = error_of([&] { deliver(piece); });
        lock.lock();
        if (error) return fail(error);
        backlog_ -= piece.size();
        queue_.pop_front();
        room_.notify_all();
      }
    }
  }

  void start_afresh_in_child() noexcept {
    renew(mutex_, work_, room_, queue_, backlog_, reminder_, writer_, untold_);
    forget_parent();
  }

  const OutputConfig config_;
  const WriteErrorHandler on_error_;
  OutputFile file_;

  mutable std::mutex mutex_;  // Guards what follows, and the subclass's members that change.
  std::condition_variable work_;
  std::condition_variable room_;
  std::list<std::string> queue_;
  std::size_t backlog_ = 0;  // The bytes in the queue.
  std::optional<TimePoint> reminder_;
  std::error_code error_;
  std::error_code untold_;  // The same, until the handler is told.
  bool closed_ = false;
  std::thread writer_;
  const AfterFork after_fork_{[this] { start_afresh_in_child(); }};
};

}  // namespace fencepost::detail
