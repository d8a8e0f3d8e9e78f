// Clocks and sleeps, on virtual time; and the C library's random numbers, which programs seed from them.
#include <sys/time.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "models/checker/runtime/library/deadlines.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/calls.hpp"

namespace fencepost::checker {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;

Marked in_units(Marked time, Nanoseconds unit) { return context::terms().apply(MarkOp::kSDiv, time, Marked::of(unit)); }

// For a timespec or a timeval. It is cleared first, so that the last reading is no part of the thread's state.
void store_time(clockid_t clock, time_t* seconds, long* fraction, Nanoseconds unit) {
  context::store(seconds, {});
  context::store(fraction, {});
  const Marked now = read_clock(clock);
  const Marked rest = context::terms().apply(MarkOp::kSRem, now, {kSecond});
  context::store(seconds, in_units(now, kSecond));
  context::store(fraction, unit == 1 ? rest : in_units(rest, unit));
}

int get_time(clockid_t clock, timespec* time) {
  if (clock < CLOCK_REALTIME || clock > CLOCK_BOOTTIME) context::unmodelled("a reading of an unusual clock");
  store_time(clock, &time->tv_sec, &time->tv_nsec, 1);
  return 0;
}

int get_c11_time(timespec* time, int base) {
  if (base != TIME_UTC) return 0;
  get_time(CLOCK_REALTIME, time);
  return base;
}

int get_time_of_day(timeval* time, const void* zone) {
  if (zone != nullptr) context::unmodelled("gettimeofday with a time zone");
  store_time(CLOCK_REALTIME, &time->tv_sec, &time->tv_usec, kMicrosecond);
  return 0;
}

std::uint64_t get_seconds(time_t* result) {
  if (result != nullptr) context::store(result, {});
  const Marked seconds = in_units(read_clock(CLOCK_REALTIME), kSecond);
  if (result != nullptr) context::store(result, seconds);
  return give_result(seconds);
}

template <clockid_t kClock, Nanoseconds kUnit = 1>
std::uint64_t get_count() {
  return give_result(kUnit == 1 ? read_clock(kClock) : in_units(read_clock(kClock), kUnit));
}

std::uint64_t get_processor_time() {
  Marked time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  if (time.mark == kUnmarked) time.value -= kUsualStartTime;  // In the fixed course, that is every clock's epoch.
  return give_result(in_units(time, kMicrosecond));
}

int sleep_on_clock(clockid_t clock, int flags, const timespec* given) {
  if (!is_clock_of_waits(clock) && clock != CLOCK_BOOTTIME) context::unmodelled("a sleep on an unusual clock");
  const GivenTime time(given);
  if (!time.is_valid() || time.is_negative()) return EINVAL;
  time_out((flags & TIMER_ABSTIME) != 0 ? time.on(clock) : time.from_now());
  return 0;
}

int sleep_for(const timespec* length) {
  if (sleep_on_clock(CLOCK_MONOTONIC, 0, length) == 0) return 0;
  errno = EINVAL;
  return -1;
}

int sleep_in_c11(const timespec* length) { return sleep_on_clock(CLOCK_MONOTONIC, 0, length) == 0 ? 0 : -2; }

template <Nanoseconds kUnit>
int sleep_units(unsigned count) {
  Terms& terms = context::terms();
  const Marked units = terms.resize(take_argument(0, count), 32, 64);
  require_initialised_bits(units.mark, low_ones(32), "a sleep");
  time_out(deadline_after({}, terms.apply(MarkOp::kMul, units, {kUnit})));
  return 0;
}

void seed_random(unsigned seed) {
  context::take_turn(&context::process_state().random_is_seeded, Order::kRelaxed);
  srandom(seed);
  context::process_state().random_is_seeded = true;
}

// The runtime does not use the C library's generator, so the program may have it.
long next_random() {
  context::take_turn(&context::process_state().random_is_seeded, Order::kRelaxed);
  if (!std::exchange(context::process_state().random_is_seeded, true)) srandom(1);
  return random();
}

}  // namespace

void add_clocks(Interceptors& table) {
  table.event({"_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt3__16chrono12steady_clock3nowEv"},
              get_count<CLOCK_MONOTONIC>);
  table.event({"_ZNSt6chrono3_V212system_clock3nowEv"}, get_count<CLOCK_REALTIME>);
  table.event({"_ZNSt3__16chrono12system_clock3nowEv"}, get_count<CLOCK_REALTIME, kMicrosecond>);
  table.plain({"__fencepost_wait_begins"}, begin_library_wait);
  table.plain({"__fencepost_wait_ends"}, end_library_wait);
  table.event({"__fencepost_wait_looks"}, +[] { return give_result(library_time()); });
  table.event({"clock_gettime"}, get_time);
  table.event({"timespec_get"}, get_c11_time);
  table.event({"gettimeofday"}, get_time_of_day);
  table.event({"time"}, get_seconds);
  table.event({"clock"}, get_processor_time);
  table.event({"nanosleep"}, sleep_for);
  table.event({"thrd_sleep"}, sleep_in_c11);
  table.event({"clock_nanosleep"}, sleep_on_clock);
  table.marked({"usleep"}, sleep_units<kMicrosecond>);
  table.marked({"sleep"}, sleep_units<kSecond>);
  table.event({"srand", "srandom"}, seed_random);
  table.event({"rand", "random"}, next_random);
}

}  // namespace fencepost::checker
