#include "models/checker/runtime/execution/time.hpp"

#include "models/checker/runtime/execution/accesses.hpp"

namespace fencepost::checker {
namespace {

// Not zero, so that adding the longest duration overflows, as it does on a real clock.
constexpr Nanoseconds kLibraryStartTime = 1;

// No thread's clock is behind that of an event which happens before it.
Nanoseconds current_time() {
  const Thread& self = running_thread();
  Threads& threads = runtime.state.threads;
  Nanoseconds time = std::max(runtime.options.start_time, self.clock.before(self.performed() + 1));
  for_each_thread(threads.spawned(), [&](ThreadId other) {
    time = std::max(time, threads[other].clock.before((*self.accessor.happens_before)[other]));
  });
  return time;
}

}  // namespace

void move_clock_to(Nanoseconds time) {
  Thread& self = running_thread();
  if (!is_rewound()) self.clock.advance_to(std::max(current_time(), std::min(time, kLastMoment)), self.performed());
}

void pass_time(Nanoseconds length) {
  if (!is_rewound()) move_clock_to(current_time() + length);
}

Nanoseconds read_clock() {
  if (is_rewound()) note_side_effect();
  Thread& self = running_thread();
  runtime.state.time_use.readers |= only(self.id());
  const Nanoseconds delay = runtime.options.pace.delay_before(self.id(), self.counts.clock_readings++, self.site());
  pass_time(delay + self.clock.tick(self.caller.pc, self.site()));
  return current_time();
}

// Each wait runs out in some execution anyway, so a delay need not show that it could.
bool has_passed(Nanoseconds deadline) {
  if (deadline < kUsualStartTime) return deadline <= kLibraryStartTime;
  const bool passed = runtime.options.pace.delays.threads == 0 && deadline <= current_time();
  runtime.state.time_use.missed_a_deadline |= passed;
  return passed;
}

void time_out(Nanoseconds deadline) { deadline < kUsualStartTime ? pass_time(deadline) : move_clock_to(deadline); }

void note_expired_wait(Nanoseconds deadline) {
  Thread& self = running_thread();
  self.expired = {deadline, self.performed()};
}

Nanoseconds library_time(bool begins_wait) {
  Thread& self = running_thread();
  if (begins_wait) {
    self.expired = {};
    return kLibraryStartTime;
  }
  if (self.expired.epoch != self.performed()) return 0;
  // A deadline that was too far off to hold has been cut short.
  return self.expired.deadline < kLongestTime - kSecond ? self.expired.deadline + 1
                                                        : std::numeric_limits<Nanoseconds>::max();
}

}  // namespace fencepost::checker
