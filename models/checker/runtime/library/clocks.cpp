// Clocks and sleeps, on virtual time; and the C library's random numbers, which programs seed from them.
#include <sys/time.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;

void move_clock_to(Nanoseconds time) {
  Thread& self = *program.self;
  if (program.is_rewound()) return;
  self.clock.advance_to(std::max(current_time(), std::min(time, kLastMoment)), self.performed());
}

Nanoseconds read_clock() {
  if (program.is_rewound()) program.leave_stretch();
  Thread& self = *program.self;
  program.clock_readers |= only(self.id());
  const Nanoseconds delay = program.pace.delay_before(self.id(), self.clock.readings, self.site());
  move_clock_to(current_time() + delay + self.clock.tick(self.caller.pc));
  self.clock.last_place = self.site();
  return current_time();
}

// The standard library turns "wait for" into "wait until" by reading the clock. Were it told the time, each round of a
// loop would hold a new deadline, and none would be idle. So the command sends those readings here, where the time is
// zero. The library also looks at the clock after a wait on a condition variable, to tell whether that ran out.
Nanoseconds library_now() {
  VirtualClock& clock = program.self->clock;
  return std::exchange(clock.expired_at, -1) == program.self->performed() ? std::numeric_limits<Nanoseconds>::max() : 0;
}

Nanoseconds real_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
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
  reads(length, sizeof *length);
  move_clock_to(current_time() + to_nanoseconds(*length));
  return 0;
}

int sleep_on_clock(clockid_t /*clock*/, int flags, const timespec* time) {
  reads(time, sizeof *time);
  move_clock_to(to_nanoseconds(*time) + ((flags & TIMER_ABSTIME) != 0 ? 0 : current_time()));
  return 0;
}

template <Nanoseconds kUnit>
int sleep_units(unsigned count) {
  move_clock_to(current_time() + count * kUnit);
  return 0;
}

void seed_random(unsigned seed) {
  if (program.clock_readers != 0) {
    program.give_up(Gap::Cause::kNondeterminism, "rand is seeded after the clock was read");
  }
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
  constexpr time_t kLatest = std::numeric_limits<Nanoseconds>::max() / kSecond / 2;
  return std::clamp<time_t>(time.tv_sec, 0, kLatest) * kSecond + time.tv_nsec;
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

// Each wait runs out in some execution anyway, so a delay need not show that it could.
bool has_passed(Nanoseconds deadline) {
  if (deadline < kEpoch) return deadline <= 0;
  const bool passed = program.pace.delays.threads == 0 && deadline <= current_time();
  program.missed_a_deadline |= passed;
  return passed;
}

void time_out(Nanoseconds deadline) { move_clock_to(deadline < kEpoch ? current_time() + deadline : deadline); }

FENCEPOST_EXPORT Nanoseconds __fencepost_steady_now() { return real_time(CLOCK_MONOTONIC); }
FENCEPOST_EXPORT Nanoseconds __fencepost_system_now() { return real_time(CLOCK_REALTIME); }

void add_clocks(Interceptors& table) {
  table.event<read_clock>("_ZNSt6chrono3_V212steady_clock3nowEv");
  table.event<read_clock>("_ZNSt6chrono3_V212system_clock3nowEv");
  for (const char* name : {"__fencepost_steady_now", "__fencepost_system_now"}) table.plain<library_now>(name);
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
