// libc++'s timed and shared mutexes. Each is some state under a plain mutex, which the headers' timed attempts use too.
#include <mutex>
#include <shared_mutex>

// A destructor waits for an unlock that has released the outer mutex but not yet the inner one.

std::timed_mutex::timed_mutex() : __locked_(false) {}
std::timed_mutex::~timed_mutex() { const lock_guard guard(__m_); }

void std::timed_mutex::lock() {
  unique_lock guard(__m_);
  __cv_.wait(guard, [this] { return !__locked_; });
  __locked_ = true;
}

bool std::timed_mutex::try_lock() noexcept {
  const unique_lock guard(__m_, try_to_lock);
  if (!guard || __locked_) return false;
  __locked_ = true;
  return true;
}

void std::timed_mutex::unlock() noexcept {
  const lock_guard guard(__m_);
  __locked_ = false;
  __cv_.notify_one();
}

std::recursive_timed_mutex::recursive_timed_mutex() : __count_(0) {}
std::recursive_timed_mutex::~recursive_timed_mutex() { const lock_guard guard(__m_); }

void std::recursive_timed_mutex::lock() {
  unique_lock guard(__m_);
  __cv_.wait(guard, [this] { return __count_ == 0 || __id_ == this_thread::get_id(); });
  ++__count_;
  __id_ = this_thread::get_id();
}

bool std::recursive_timed_mutex::try_lock() noexcept {
  const unique_lock guard(__m_, try_to_lock);
  if (!guard || (__count_ != 0 && __id_ != this_thread::get_id())) return false;
  ++__count_;
  __id_ = this_thread::get_id();
  return true;
}

void std::recursive_timed_mutex::unlock() noexcept {
  unique_lock guard(__m_);
  if (--__count_ != 0) return;
  __id_ = {};
  guard.unlock();
  __cv_.notify_one();
}

// The state is a count of readers, and a bit for a writer. A writer sets its bit at the first gate, which keeps new
// readers out, and waits at the second for those inside to leave.

std::__shared_mutex_base::__shared_mutex_base() : __state_(0) {}

void std::__shared_mutex_base::lock() {
  unique_lock guard(__mut_);
  __gate1_.wait(guard, [this] { return (__state_ & __write_entered_) == 0; });
  __state_ |= __write_entered_;
  __gate2_.wait(guard, [this] { return (__state_ & __n_readers_) == 0; });
}

bool std::__shared_mutex_base::try_lock() {
  const lock_guard guard(__mut_);
  if (__state_ != 0) return false;
  __state_ = __write_entered_;
  return true;
}

void std::__shared_mutex_base::unlock() {
  const lock_guard guard(__mut_);
  __state_ = 0;
  __gate1_.notify_all();
}

void std::__shared_mutex_base::lock_shared() {
  unique_lock guard(__mut_);
  __gate1_.wait(guard, [this] { return (__state_ & __write_entered_) == 0; });
  ++__state_;
}

bool std::__shared_mutex_base::try_lock_shared() {
  const lock_guard guard(__mut_);
  if ((__state_ & __write_entered_) != 0) return false;
  ++__state_;
  return true;
}

void std::__shared_mutex_base::unlock_shared() {
  const lock_guard guard(__mut_);
  if (--__state_ == __write_entered_) __gate2_.notify_one();
}

std::shared_timed_mutex::shared_timed_mutex() = default;
void std::shared_timed_mutex::lock() { __base_.lock(); }
bool std::shared_timed_mutex::try_lock() { return __base_.try_lock(); }
void std::shared_timed_mutex::unlock() { __base_.unlock(); }
void std::shared_timed_mutex::lock_shared() { __base_.lock_shared(); }
bool std::shared_timed_mutex::try_lock_shared() { return __base_.try_lock_shared(); }
void std::shared_timed_mutex::unlock_shared() { __base_.unlock_shared(); }
