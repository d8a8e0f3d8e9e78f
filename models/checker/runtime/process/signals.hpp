// Turns a crash or an endless loop of the program into a finding.
#pragma once

namespace fencepost::checker {

void catch_signals();

/// Must be repeated in a forked process.
void start_watchdog();

}  // namespace fencepost::checker
