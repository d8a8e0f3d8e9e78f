// libc++'s shared state of a future, the futures of void, and what is put off until a thread's exit.
#include <condition_variable>
#include <future>
#include <thread>
#include <utility>

#include "hooks.hpp"

namespace {

using State = std::__assoc_sub_state;

State& existing(State* state) {
  if (state == nullptr) std::__throw_future_error(std::future_errc::no_state);
  return *state;
}

void require_unsatisfied(const State& state) {
  if (state.__has_value()) std::__throw_future_error(std::future_errc::promise_already_satisfied);
}

void release(State* state) {
  if (state != nullptr) state->__release_shared();
}

void make_ready_at_thread_exit(State* state) {
  state->__add_shared();
  __fencepost_at_thread_end(
      [](void* argument) {
        static_cast<State*>(argument)->__make_ready();
        release(static_cast<State*>(argument));
      },
      state);
}

}  // namespace

void std::__thread_struct::__make_ready_at_thread_exit(State* state) { make_ready_at_thread_exit(state); }

void std::notify_all_at_thread_exit(condition_variable& condition, unique_lock<mutex> lock) {
  using Pair = pair<condition_variable*, mutex*>;
  __fencepost_at_thread_end(
      [](void* argument) {
        const unique_ptr<Pair> both(static_cast<Pair*>(argument));
        both->first->notify_all();
        both->second->unlock();
      },
      new Pair(&condition, lock.release()));
}

void State::__on_zero_shared() noexcept { delete this; }
void State::__execute() { __throw_future_error(future_errc::no_state); }

void State::__make_ready() {
  const lock_guard guard(__mut_);
  __state_ |= ready;
  __cv_.notify_all();
}

void State::set_value() {
  const lock_guard guard(__mut_);
  require_unsatisfied(*this);
  __state_ |= __constructed | ready;
  __cv_.notify_all();
}

void State::set_exception(exception_ptr error) {
  const lock_guard guard(__mut_);
  require_unsatisfied(*this);
  __exception_ = std::exchange(error, nullptr);
  __state_ |= ready;
  __cv_.notify_all();
}

void State::set_value_at_thread_exit() {
  const lock_guard guard(__mut_);
  require_unsatisfied(*this);
  __state_ |= __constructed;
  make_ready_at_thread_exit(this);
}

void State::set_exception_at_thread_exit(exception_ptr error) {
  const lock_guard guard(__mut_);
  require_unsatisfied(*this);
  __exception_ = std::exchange(error, nullptr);
  make_ready_at_thread_exit(this);
}

// The first to wait for a deferred function runs it, and returns without the lock.
void State::__sub_wait(unique_lock<mutex>& lock) {
  if (__is_ready() || (__state_ & deferred) == 0) return __cv_.wait(lock, [this] { return __is_ready(); });
  __state_ &= ~unsigned{deferred};
  lock.unlock();
  __execute();
}

void State::wait() {
  unique_lock lock(__mut_);
  __sub_wait(lock);
}

void State::copy() {
  unique_lock lock(__mut_);
  __sub_wait(lock);
  if (__exception_) rethrow_exception(__exception_);
}

std::future<void>::future(State* state) : __state_(state) { state->__attach_future(); }
std::future<void>::~future() { release(__state_); }

void std::future<void>::get() {
  const future last(std::move(*this));
  last.__state_->copy();
}

std::shared_future<void>::~shared_future() { release(__state_); }

std::shared_future<void>& std::shared_future<void>::operator=(const shared_future& other) {
  shared_future(other).swap(*this);
  return *this;
}

std::promise<void>::promise() : __state_(new State) {}

std::promise<void>::~promise() {
  if (__state_ != nullptr && !__state_->__has_value() && __state_->use_count() > 1) {
    __state_->set_exception(make_exception_ptr(future_error(future_errc::broken_promise)));
  }
  release(__state_);
}

std::future<void> std::promise<void>::get_future() { return future<void>(&existing(__state_)); }
void std::promise<void>::set_value() { existing(__state_).set_value(); }
void std::promise<void>::set_exception(exception_ptr error) {
  existing(__state_).set_exception(std::exchange(error, nullptr));
}
void std::promise<void>::set_value_at_thread_exit() { existing(__state_).set_value_at_thread_exit(); }
void std::promise<void>::set_exception_at_thread_exit(exception_ptr error) {
  existing(__state_).set_exception_at_thread_exit(std::exchange(error, nullptr));
}
