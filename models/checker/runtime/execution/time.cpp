#include "models/checker/runtime/execution/time.hpp"

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/library/thread_context.hpp"
#include "models/checker/runtime/marks/decisions.hpp"

namespace fencepost::checker {
namespace {

// Not zero, so that adding the longest duration overflows, as it does on a real clock.
constexpr Nanoseconds kLibraryStartTime = 1;
// The longest tick of Linux's coarse clocks, and more than a sleep costs the processor.
constexpr Nanoseconds kLongestTick = kSecond / 100;

bool is_fixed_course() { return runtime.options.environment.role == Environment::Role::kFixed; }

Marked sum(Marked one, Marked other) { return runtime.terms.apply(MarkOp::kAdd, one, other); }
Marked difference(Marked one, Marked other) { return runtime.terms.apply(MarkOp::kSub, one, other); }
Marked is_less(Marked one, Marked other) { return runtime.terms.apply(MarkOp::kSLess, one, other); }
Marked later(Marked one, Marked other) { return runtime.terms.apply(MarkOp::kSMax, one, other); }

// The date is from 2027 to 2100, and the machine has been up for up to five years and suspended for up to one.
Marked epoch_of(clockid_t clock) {
  const auto part = [](std::uint32_t index, Nanoseconds least, Nanoseconds range) {
    return sum(chosen({Unknown::Kind::kEpoch, 0, index}, static_cast<std::uint64_t>(range), 0), Marked::of(least));
  };
  if (is_fixed_course()) return Marked::of(kUsualStartTime);
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) return part(0, kUsualStartTime, 73 * kYear);
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) return {};
  const Marked uptime = part(clock == CLOCK_MONOTONIC_RAW ? 2 : 1, kSecond, 5 * kYear);
  return clock == CLOCK_BOOTTIME ? sum(uptime, part(3, 0, kYear)) : uptime;
}

// No thread's clock is behind that of an event which happens before it.
Marked current(Timeline line) {
  const Thread& self = running_thread();
  Marked time = self.history.before(self.performed() + 1).time(line);
  if (line == Timeline::kThread) return time;
  for_each_thread(runtime.state.threads.spawned() & runtime.scheduler.started() & ~only(self.id()),
                  [&](ThreadId other) {
                    const Marked known =
                        runtime.state.threads[other].history.before((*self.accessor.happens_before)[other]).time(line);
                    if (known.mark == kUnmarked && known.value == 0) return;
                    time = time.mark == kUnmarked && time.value == 0 ? known : later(time, known);
                  });
  return time;
}

Marked set_time(Timeline line, Marked time) {
  if (is_fixed_course()) time = Marked::of(std::min(time.number(), kUsualStartTime));
  Thread& self = running_thread();
  return self.history.at(self.performed()).time(line) = time;
}

// The usual delay grows at a place that reads again and again, so that a sampled loop soon reaches any deadline.
Marked next_delay(Nanoseconds most, int readings_here) {
  Thread& self = running_thread();
  const auto index = static_cast<std::uint32_t>(self.counts.clock_readings++);
  const Marked delay = chosen({Unknown::Kind::kDelay, self.id(), index}, static_cast<std::uint64_t>(most),
                              std::uint64_t{1000} << (3 * std::max(readings_here - 1, 0)));
  if (most == kHorizon) self.polling_delay = readings_here != 0 ? delay.mark : kUnmarked;
  return delay;
}

Marked advance(Timeline line, Marked delay) {
  const Marked earliest = current(line);
  if (!is_fixed_course() && earliest.number() > kHorizon / 2)
    context::exceeds_limit("a clock is read after 20 years of sleep");
  return set_time(line, runtime.terms.apply(MarkOp::kReading, earliest, delay));
}

Nanoseconds real_processor_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return to_nanoseconds(time);
}

// Code may take any time, but a sleep takes next to none. That holds for the code round it only if it does here.
Marked read_processor_clock(Timeline line, int readings_here) {
  TimeActivity& activity = running_thread().time;
  const bool is_alone = line == Timeline::kThread || !context::is_concurrent();
  const bool only_slept =
      std::exchange(activity.processor_read_at, running_thread().performed()) == running_thread().performed() &&
      std::exchange(activity.has_slept_since, false) && is_alone;
  const Nanoseconds before = std::exchange(activity.real_processor_time, real_processor_time());
  if (only_slept && activity.real_processor_time - before > kLongestTick)
    runtime.halts.note_incomplete(Incompleteness::Cause::kUnmodelled, "the processor time of long work beside a sleep");
  activity.has_slept_since = false;
  const Marked delay = next_delay(only_slept ? kLongestTick : kHorizon, readings_here);
  if (is_alone) advance(Timeline::kWall, delay);
  return advance(line, delay);
}

std::optional<Deadline> deadline_from(Marked origin, Marked seconds, Marked nanoseconds, bool is_length) {
  // A run's own deadlines are well short of this, and the date is well beyond it for a clock that shows the uptime.
  const bool is_constant = seconds.mark == kUnmarked;
  const Nanoseconds furthest = is_constant ? kLongestTime : kHorizon + 5 * kYear;
  const Marked skipped = is_length || is_constant ? Marked{} : runtime.terms.apply(MarkOp::kSDiv, origin, {kSecond});
  if (!decide(is_less(seconds, sum(skipped, Marked::of(furthest / kSecond))))) return std::nullopt;
  const Marked given = sum(runtime.terms.apply(MarkOp::kMul, later(seconds, {}), {kSecond}), nanoseconds);
  return Deadline{is_length ? sum(origin, given) : difference(given, origin), given, is_length};
}

}  // namespace

Marked read_clock(clockid_t clock) {
  if (is_rewound()) note_side_effect();
  Thread& self = running_thread();
  const int readings_here = self.history.count_reading(self.caller.pc);
  // A round of a loop that polls the clock may keep each reading until the next, so it must be able to start here.
  if (readings_here != 0 && runtime.options.environment.role == Environment::Role::kExplored && self.has_used_time) {
    context::propose(Kind::kFence, Operation::kHidden).internal = true;
    context::perform();
  }
  const bool is_processors = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  Marked time = is_processors && !is_fixed_course()
                    ? read_processor_clock(clock == CLOCK_THREAD_CPUTIME_ID ? Timeline::kThread : Timeline::kProcess,
                                           readings_here)
                    : advance(Timeline::kWall, next_delay(kHorizon, readings_here));
  if ((clock == CLOCK_REALTIME_COARSE || clock == CLOCK_MONOTONIC_COARSE) && !is_fixed_course())
    time =
        set_time(Timeline::kCoarse, later(current(Timeline::kCoarse), difference(time, next_delay(kLongestTick, 0))));
  const Marked shown = sum(time, epoch_of(clock));
  if (runtime.options.observer != nullptr && !runtime.options.environment.course.empty())
    runtime.options.observer->read_clock(time.number(), shown.number());
  return shown;
}

std::optional<Deadline> deadline_at(clockid_t clock, Marked seconds, Marked nanoseconds) {
  const TimeActivity& activity = running_thread().time;
  if (is_fixed_course() && seconds.number() < kUsualStartTime / kSecond) return deadline_after(seconds, nanoseconds);
  if (activity.library_waits > 0 && !is_fixed_course())
    return deadline_from(activity.wait_began, seconds, nanoseconds, true);
  return deadline_from(epoch_of(clock), seconds, nanoseconds, false);
}

std::optional<Deadline> deadline_after(Marked seconds, Marked nanoseconds) {
  return deadline_from(current(Timeline::kWall), seconds, nanoseconds, true);
}

bool has_passed(const Deadline& deadline) {
  if (deadline.is_length) return !assume(is_less(Marked::of(kLibraryStartTime), deadline.given));
  return !assume(is_less(current(Timeline::kWall), deadline.time));
}

void time_out(const std::optional<Deadline>& deadline) {
  if (is_rewound()) return;
  running_thread().time.has_slept_since = true;
  // No timer is exact, which lets a comparison in floating point come out as the program expects.
  const Marked end = !deadline ? Marked::of(kLongestTime) : sum(deadline->time, {is_fixed_course() ? 0U : 1U});
  set_time(Timeline::kWall, later(current(Timeline::kWall), end));
}

Nanoseconds begin_library_wait() {
  TimeActivity& activity = running_thread().time;
  activity.expired_at = -1;
  activity.wait_began = current(Timeline::kWall);
  ++activity.library_waits;
  return kLibraryStartTime;
}

void end_library_wait() {
  int& waits = running_thread().time.library_waits;
  waits = std::max(waits - 1, 0);
}

void abandon_library_waits() { running_thread().time.library_waits = 0; }

void note_expired_wait(const Deadline& deadline) {
  Thread& self = running_thread();
  self.time.expired = deadline.given;
  self.time.expired_at = self.performed();
}

Marked library_time() {
  const Thread& self = running_thread();
  if (self.time.expired_at != self.performed()) return {};
  // A deadline that was too far off to hold has been cut short.
  return self.time.expired.number() < kLongestTime - kSecond ? sum(self.time.expired, {1})
                                                             : Marked::of(std::numeric_limits<Nanoseconds>::max());
}

}  // namespace fencepost::checker
