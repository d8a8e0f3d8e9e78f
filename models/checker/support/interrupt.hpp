// Ctrl-C, as a request to stop and report.
#pragma once

#include <functional>

namespace fencepost::checker {

/// From now on SIGINT, SIGTERM and SIGHUP only make interrupted() true.
void catch_interrupts();

bool interrupted();

/// Runs `step`, such as a build. Ctrl-C reaches the compiler too, so a UsageError after it is no fault of the user's.
void unless_interrupted(const std::function<void()>& step);

/// The same for a command that has no report in which to say that it was cut short: throws UsageError after Ctrl-C.
void fail_if_interrupted(const std::function<void()>& step);

}  // namespace fencepost::checker
