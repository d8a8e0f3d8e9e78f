// Clocks and sleeps, on virtual time; and the C library's random numbers, which programs seed from them.
#include <sys/time.h>

#include <algorithm>
#include <cstdlib>

#include "models/checker/runtime/interceptors/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;

void move_clock_to(Nanoseconds time) {
  Thread& self = *program.self;
  if (program.is_rewound()) return;
  self.clock.advance_to(std::clamp(time, current_time(), kLastMoment), self.performed());
}

Nanoseconds read_clock() {
  Thread& self = *program.self;
  VirtualClock::Use& use = self.clock.use;
  program.read_the_clock = true;
  // After a timed wait, the standard library looks at the clock to tell whether it ran out.
  if (!std::exchange(use.just_waited, false)) {
    ++use.own_readings;
    use.just_read = true;
    move_clock_to(current_time() + self.clock.tick(self.caller.pc));
  }
  return current_time();
}

int get_time(clockid_t /*clock*/, timespec* time) {
  const Nanoseconds now = read_clock();
  writes(time, sizeof *time);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

int get_c11_time(timespec* time, int base) {
  get_time(CLOCK_REALTIME, time);
  return base;
}

int get_time_of_day(timeval* time) {
  const Nanoseconds now = read_clock();
  writes(time, sizeof *time);
  *time = {now / kSecond, now % kSecond / kMicrosecond};
  return 0;
}

time_t get_seconds(time_t* result) {
  const time_t seconds = read_clock() / kSecond;
  if (result != nullptr) {
    writes(result, sizeof *result);
    *result = seconds;
  }
  return seconds;
}

clock_t get_processor_time() { return (read_clock() - kEpoch) / kMicrosecond; }

int sleep_for(const timespec* length) {
  move_clock_to(current_time() + to_nanoseconds(*length));
  return 0;
}

int sleep_on_clock(clockid_t /*clock*/, int flags, const timespec* time) {
  move_clock_to(to_nanoseconds(*time) + ((flags & TIMER_ABSTIME) != 0 ? 0 : current_time()));
  return 0;
}

template <Nanoseconds kUnit>
int sleep_units(unsigned count) {
  move_clock_to(current_time() + count * kUnit);
  return 0;
}

void seed_random(unsigned seed) {
  if (program.read_the_clock) program.give_up(Gap::Cause::kNondeterminism, "rand is seeded after the clock was read");
  take_turn(&program.random_is_seeded, Order::kRelaxed);
  srandom(seed);
  program.random_is_seeded = true;
}

// The runtime does not use the C library's generator, so the program may have it.
long next_random() {
  take_turn(&program.random_is_seeded, Order::kRelaxed);
  if (!std::exchange(program.random_is_seeded, true)) srandom(1);
  return random();
}

}  // namespace

Nanoseconds to_nanoseconds(const timespec& time) {
  return std::clamp<Nanoseconds>(time.tv_sec, 0, kLastMoment / kSecond) * kSecond + time.tv_nsec;
}

// No thread's clock is behind that of an event which happens before it.
Nanoseconds current_time() {
  const Thread& self = *program.self;
  Nanoseconds time = std::max(program.epoch, self.clock.before(self.performed() + 1));
  for_each_thread(program.spawned(), [&](ThreadId other) {
    time = std::max(time, program.threads[other].clock.before((*self.accessor.happens_before)[other]));
  });
  return time;
}

void end_timed_wait(Nanoseconds deadline, bool timed_out) {
  VirtualClock::Use& use = program.self->clock.use;
  // A deadline that moves was computed from the reading before it.
  if (std::exchange(use.just_read, false) && deadline != use.last_deadline) --use.own_readings;
  use.last_deadline = deadline;
  use.just_waited = true;
  ++use.timed_waits;
  if (timed_out) move_clock_to(deadline);
}

void add_clocks(Interceptors& table) {
  table.event<read_clock>("_ZNSt6chrono3_V212steady_clock3nowEv");
  table.event<read_clock>("_ZNSt6chrono3_V212system_clock3nowEv");
  table.event<get_time>("clock_gettime");
  table.event<get_c11_time>("timespec_get");
  table.event<get_time_of_day>("gettimeofday");
  table.event<get_seconds>("time");
  table.event<get_processor_time>("clock");
  for (const char* name : {"nanosleep", "thrd_sleep"}) table.plain<sleep_for>(name);
  table.plain<sleep_on_clock>("clock_nanosleep");
  table.plain<sleep_units<kMicrosecond>>("usleep");
  table.plain<sleep_units<kSecond>>("sleep");
  for (const char* name : {"srand", "srandom"}) table.event<seed_random>(name);
  for (const char* name : {"rand", "random"}) table.event<next_random>(name);
}

}  // namespace fencepost::checker
