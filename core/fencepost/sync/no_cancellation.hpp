// Keeps pthread_cancel from ending a thread in the middle of a protocol.
#pragma once

#include <pthread.h>

namespace fencepost::detail {

// Waits and writes are cancellation points. Within this scope a cancellation is put off to the thread's next one.
class NoCancellation {
 public:
  NoCancellation() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &outer_); }
  ~NoCancellation() { pthread_setcancelstate(outer_, &outer_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;

 private:
  int outer_ = 0;
};

// As condition_variable::wait, but no cancellation point.
void wait_until_true(auto& condition, auto& lock, auto is_done) {
  if (is_done()) return;
  const NoCancellation uninterrupted;
  do condition.wait(lock);
  while (!is_done());
}

}  // namespace fencepost::detail
