// The running thread's time. Waiting takes none of the real kind.
//
// A reading is the earliest time that it could be, given all that happens before it, plus a delay that the environment
// chooses. Each clock adds an epoch of its own, which the environment chooses too.
#pragma once

#include <optional>

#include "models/checker/runtime/execution/nanoseconds.hpp"
#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

/// In nanoseconds. It may perform events.
Marked read_clock(clockid_t clock);

/// When a wait runs out or a sleep ends.
struct Deadline {
  Marked time;             ///< Since the start of the run.
  Marked given;            ///< As the program gave it.
  bool is_length = false;  ///< It was given as one.
};

/// Nothing for one that no run reaches, as time_point::max() is. A negative number of seconds counts as none.
std::optional<Deadline> deadline_at(clockid_t clock, Marked seconds, Marked nanoseconds);
std::optional<Deadline> deadline_after(Marked seconds, Marked nanoseconds);

/// Whether a timed wait that was to end early finds its deadline behind it.
bool has_passed(const Deadline& deadline);
/// Moves the clock to the end of a sleep, or of a wait that ran out.
void time_out(const std::optional<Deadline>& deadline);

// The standard library turns "wait for" into "wait until" by reading the clock. Were it told the time, each round of a
// loop would hold a new deadline, and none would be idle. So to the library the time is about zero, and its deadline is
// a length of time. It also looks at the clock after a wait on a condition variable, to tell whether that ran out. If
// it did, the time is just past its deadline until the thread's next event or its next wait.
Nanoseconds begin_library_wait();
void end_library_wait();
/// An exception may have left one.
void abandon_library_waits();
void note_expired_wait(const Deadline& deadline);
Marked library_time();

/// The thread's part of all this. It is plain data.
struct TimeActivity {
  Marked expired;  ///< The deadline of the latest wait on a condition variable that ran out.
  Marked wait_began;
  int expired_at = -1;  ///< Its epoch then.
  int library_waits = 0;
  // The latest reading of a processor clock.
  int processor_read_at = -1;
  bool has_slept_since = false;
  Nanoseconds real_processor_time = 0;
};

}  // namespace fencepost::checker
