// Keeps signals away from a sink's writes and from its thread.
#pragma once

#include <pthread.h>

#include <csignal>
#include <ctime>

namespace fencepost::detail {

// Blocks every signal for the calling thread, and so for any thread that it starts meanwhile.
class BlockedSignals {
 public:
  BlockedSignals() noexcept {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &outer_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &outer_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

  // Drops the signal with which a failed write would end the process when this scope ends.
  static void discard(int number) noexcept {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    const timespec no_wait{};
    sigtimedwait(&one, nullptr, &no_wait);
  }

 private:
  sigset_t outer_{};
};

}  // namespace fencepost::detail
