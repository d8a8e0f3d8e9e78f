#include "models/checker/runtime/search/workers.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "models/checker/runtime/process/fiber.hpp"
#include "models/checker/runtime/process/signals.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {

Workers::Workers(unsigned jobs)
    : shared_(make_shared_with_workers<Shared>()), jobs_(static_cast<int>(std::max(jobs, 1U))) {
  std::signal(SIGCHLD, SIG_IGN);
}

void Workers::begin() {
  shared_.idle = jobs_ - 1;
  require(pipe(pipe_.data()) == 0, "fencepost: pipe");
  last_fork_ = std::chrono::steady_clock::now();
}

bool Workers::could_share() {
  constexpr std::chrono::milliseconds kLeastWork{2};
  return shared_.idle.load(std::memory_order_relaxed) > 0 &&
         std::chrono::steady_clock::now() - last_fork_ >= kLeastWork;
}

Workers::Forked Workers::fork() {
  int idle = shared_.idle;
  if (idle == 0 || !shared_.idle.compare_exchange_strong(idle, idle - 1)) return Forked::kNo;
  Fiber::leave_all();
  const pid_t child = ::fork();
  last_fork_ = std::chrono::steady_clock::now();
  if (child < 0) {
    ++shared_.idle;
    return Forked::kNo;
  }
  if (child > 0) return Forked::kParent;
  is_first_ = false;
  start_watchdog();
  return Forked::kChild;
}

bool Workers::finish() {
  ++shared_.idle;
  if (!is_first_) _exit(0);
  close(pipe_[1]);
  for (char byte = 0; read(pipe_[0], &byte, 1) < 0 && errno == EINTR;) {
  }
  close(pipe_[0]);
  return shared_.idle == jobs_;
}

}  // namespace fencepost::checker
