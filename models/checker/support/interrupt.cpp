#include "models/checker/support/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

std::atomic<bool> interrupt_seen{false};

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) { interrupt_seen = true; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // Under nohup.
  }
}

bool interrupted() { return interrupt_seen; }

void unless_interrupted(const std::function<void()>& step) {
  try {
    if (!interrupted()) step();
  } catch (const UsageError&) {
    if (!interrupted()) throw;
  }
}

void fail_if_interrupted(const std::function<void()>& step) {
  unless_interrupted(step);
  if (interrupted()) throw UsageError("interrupted");
}

}  // namespace fencepost::checker
