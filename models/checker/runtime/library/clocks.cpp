// Clocks and sleeps, on virtual time; and the C library's random numbers, which programs seed from them.
#include <sys/time.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "models/checker/runtime/library/deadlines.hpp"
#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;

int get_time(clockid_t clock, timespec* time) {
  if (clock < CLOCK_REALTIME || clock > CLOCK_BOOTTIME) context::unmodelled("a reading of an unusual clock");
  const Nanoseconds now = read_clock();
  context::write(time, sizeof *time);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

int get_c11_time(timespec* time, int base) {
  if (base != TIME_UTC) return 0;
  get_time(CLOCK_REALTIME, time);
  return base;
}

int get_time_of_day(timeval* time, const void* zone) {
  if (zone != nullptr) context::unmodelled("gettimeofday with a time zone");
  const Nanoseconds now = read_clock();
  context::write(time, sizeof *time);
  *time = {now / kSecond, now % kSecond / kMicrosecond};
  return 0;
}

time_t get_seconds(time_t* result) {
  const time_t seconds = read_clock() / kSecond;
  if (result != nullptr) {
    context::write(result, sizeof *result);
    *result = seconds;
  }
  return seconds;
}

clock_t get_processor_time() { return (read_clock() - kUsualStartTime) / kMicrosecond; }

int sleep_on_clock(clockid_t clock, int flags, const timespec* time) {
  if (!is_clock_of_waits(clock) && clock != CLOCK_BOOTTIME) context::unmodelled("a sleep on an unusual clock");
  if (!is_valid_time(time) || time->tv_sec < 0) return EINVAL;
  ((flags & TIMER_ABSTIME) != 0 ? move_clock_to : pass_time)(to_nanoseconds(*time));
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
  pass_time(count * kUnit);
  return 0;
}

void seed_random(unsigned seed) {
  if (context::has_read_clock()) {
    context::nondeterministic("rand is seeded after the clock was read");
  }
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
  table.event({"_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv",
               "_ZNSt3__16chrono12steady_clock3nowEv"},
              read_clock);
  table.event({"_ZNSt3__16chrono12system_clock3nowEv"}, +[] { return read_clock() / kMicrosecond; });
  table.plain({"__fencepost_wait_begins"}, +[] { return library_time(true); });
  table.plain({"__fencepost_wait_looks"}, +[] { return library_time(false); });
  table.event({"clock_gettime"}, get_time);
  table.event({"timespec_get"}, get_c11_time);
  table.event({"gettimeofday"}, get_time_of_day);
  table.event({"time"}, get_seconds);
  table.event({"clock"}, get_processor_time);
  table.plain({"nanosleep"}, sleep_for);
  table.plain({"thrd_sleep"}, sleep_in_c11);
  table.plain({"clock_nanosleep"}, sleep_on_clock);
  table.plain({"usleep"}, sleep_units<kMicrosecond>);
  table.plain({"sleep"}, sleep_units<kSecond>);
  table.event({"srand", "srandom"}, seed_random);
  table.event({"rand", "random"}, next_random);
}

}  // namespace fencepost::checker
