// Keeps signals away from a sink's writes and from its thread.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <ctime>
#include <string_view>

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

 private:
  sigset_t outer_{};
};

struct Written {
  std::size_t bytes;
  int error;
};

// One call of write. It drops the signal with which a closed pipe or a limit on sizes would end the process.
inline Written write_without_signals(int fd, std::string_view bytes) noexcept {
  const BlockedSignals blocked;
  const ssize_t written = ::write(fd, bytes.data(), bytes.size());
  if (written >= 0) return {static_cast<std::size_t>(written), 0};
  const int error = errno;
  if (error == EPIPE || error == EFBIG) {
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, error == EPIPE ? SIGPIPE : SIGXFSZ);
    const timespec no_wait{};
    sigtimedwait(&raised, nullptr, &no_wait);
  }
  return {0, error};
}

}  // namespace fencepost::detail
