// The running thread's virtual time.
#pragma once

#include "models/checker/runtime/execution/nanoseconds.hpp"

namespace fencepost::checker {

/// A reading by the program. It takes some time.
Nanoseconds read_clock();

/// Sleeps.
void pass_time(Nanoseconds length);
void move_clock_to(Nanoseconds time);

/// Whether a timed wait that was to end early finds its deadline behind it.
bool has_passed(Nanoseconds deadline);
/// Moves the clock to the end of a wait that ran out.
void time_out(Nanoseconds deadline);

// The standard library turns "wait for" into "wait until" by reading the clock. Were it told the time, each round of a
// loop would hold a new deadline, and none would be idle. So to the library the time is about zero, and a deadline
// before kUsualStartTime is a length of time. It also looks at the clock after a wait on a condition variable, to tell
// whether that ran out. If it did, the time is just past its deadline until the thread's next event or its next wait.
void note_expired_wait(Nanoseconds deadline);
Nanoseconds library_time(bool begins_wait);

}  // namespace fencepost::checker
