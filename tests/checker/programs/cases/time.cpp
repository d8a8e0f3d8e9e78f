// Timed waits, sleeps and readings of the clock.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "cases.hpp"

using namespace std::chrono_literals;

void poll_with_timeouts(bool ever_done) {
  std::mutex lock;
  std::condition_variable changed;
  bool done = false;
  together(
      [&] {
        std::unique_lock guard(lock);
        while (!done) changed.wait_for(guard, 10ms);
      },
      [&] {
        std::lock_guard guard(lock);
        done = ever_done;
      });
}
CASE(timeouts_make_up_for_a_notify, "verified") { poll_with_timeouts(true); }
CASE(timeouts_for_ever, "livelock") { poll_with_timeouts(false); }

CASE(fault_in_the_third_round_of_a_wait, "assertion") {
  std::mutex lock;
  std::condition_variable changed;
  bool done = false;
  int rounds = 0;
  together(
      [&] {
        for (std::unique_lock guard(lock); !done; ++rounds) changed.wait_for(guard, 10ms);
      },
      [&] {
        const std::lock_guard guard(lock);
        done = true;
      });
  assert(rounds < 3);
}

CASE(timed_wait_runs_out, "verified") {
  std::mutex lock;
  std::condition_variable changed;
  std::unique_lock guard(lock);
  const auto start = std::chrono::steady_clock::now();
  assert(!changed.wait_for(guard, 1h, [] { return false; }));
  assert(std::chrono::steady_clock::now() - start >= 1h);
}

CASE(deadline_ends_a_spin, "assertion") {
  std::atomic<bool> ready{false};
  together([&] { ready = true; },
           [&] {
             const auto deadline = std::chrono::steady_clock::now() + 5s;
             while (!ready) assert(std::chrono::steady_clock::now() < deadline);
           });
}

CASE(time_follows_happens_before, "verified") {
  std::chrono::steady_clock::time_point then;
  together([&] {
    std::this_thread::sleep_for(1min);
    then = std::chrono::steady_clock::now();
  });
  assert(std::chrono::steady_clock::now() >= then);
}

// Any thread may be held up for any time.
CASE(watchdog_never_fires, "assertion") {
  const auto start = std::chrono::steady_clock::now();
  together([&] { assert(std::chrono::steady_clock::now() - start < 1h); });
}

CASE(clock_is_read_outside_the_lock, "assertion") {
  std::mutex lock;
  std::chrono::steady_clock::time_point latest;
  const auto stamp = [&] {
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard guard(lock);
    assert(now >= std::exchange(latest, now));
  };
  together(stamp, stamp);
}

CASE(lease_expires_after_its_check, "assertion") {
  const auto end = std::chrono::steady_clock::now() + 10s;
  if (std::chrono::steady_clock::now() < end) assert(std::chrono::steady_clock::now() < end + 1s);
}

CASE(poll_until_a_deadline, "verified") {
  std::atomic<bool> ready{false};
  together([&] { ready = true; },
           [&] {
             const auto deadline = std::chrono::steady_clock::now() + 100ms;
             while (!ready && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
           });
}

CASE(wait_until_a_deadline, "verified") {
  std::mutex lock;
  std::condition_variable changed;
  bool done = false;
  together(
      [&] {
        std::unique_lock guard(lock);
        changed.wait_until(guard, std::chrono::steady_clock::now() + 1s, [&] { return done; });
      },
      [&] {
        const std::lock_guard guard(lock);
        done = true;
      });
}

CASE(sleep_orders_nothing, "data-race") {
  int shared = 0;
  together([&] { shared = 1; },
           [&] {
             std::this_thread::sleep_for(1s);
             shared = 2;
           });
}

// Values that the environment chooses.

long long nanoseconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}
long long milliseconds() { return nanoseconds_on(CLOCK_MONOTONIC) / 1'000'000; }

void use_lease(long long safe_until) {
  const long long granted = milliseconds();
  const long long age = milliseconds() - granted;
  assert(!(age > 1000 && age <= safe_until));
}
CASE(window_of_a_millisecond, "assertion") { use_lease(1001); }
CASE(no_window, "verified") { use_lease(1000); }

CASE(equal_readings_divide_by_zero, "crash") {
  const long long start = nanoseconds_on(CLOCK_MONOTONIC);
  std::printf("%lld\n", 1000 / (nanoseconds_on(CLOCK_MONOTONIC) - start));
}

CASE(clocks_have_their_own_epochs, "assertion") {
  const long long date = nanoseconds_on(CLOCK_REALTIME);
  assert(nanoseconds_on(CLOCK_MONOTONIC) >= date);
}

CASE(uptime_wraps_round_32_bits, "assertion") {
  const auto start = static_cast<std::uint32_t>(milliseconds());
  assert(static_cast<std::uint32_t>(milliseconds()) >= start);
}

void wait_a_second(clockid_t of_condition, clockid_t of_deadline) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, of_condition);
  pthread_cond_t never;
  pthread_cond_init(&never, &attributes);
  const long long start = milliseconds();
  timespec deadline{};
  clock_gettime(of_deadline, &deadline);
  ++deadline.tv_sec;
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&never, &mutex, &deadline) == 0) {
  }
  assert(milliseconds() - start >= 1000);
}
CASE(deadline_on_the_right_clock, "verified") { wait_a_second(CLOCK_MONOTONIC, CLOCK_MONOTONIC); }
CASE(uptime_as_a_date, "assertion") { wait_a_second(CLOCK_REALTIME, CLOCK_MONOTONIC); }
CASE(date_as_an_uptime, "deadlock") { wait_a_second(CLOCK_MONOTONIC, CLOCK_REALTIME); }

CASE(sleep_takes_no_processor_time, "verified") {
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(1s);
  assert(std::clock() - start < CLOCKS_PER_SEC / 2);
}

CASE(coarse_clock_misses_a_short_sleep, "assertion") {
  const long long start = nanoseconds_on(CLOCK_MONOTONIC_COARSE);
  std::this_thread::sleep_for(1ms);
  assert(nanoseconds_on(CLOCK_MONOTONIC_COARSE) > start);
}

CASE(seconds_in_floating_point, "verified") {
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(250ms);
  assert(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() >= 0.25);
}

CASE(time_is_only_measured, "verified") {
  std::atomic<long long> total{0};
  std::array<long long, 3> times{};
  const auto work = [&](std::size_t worker) {
    const long long start = milliseconds();
    total += times[worker] = milliseconds() - start;
  };
  together([&] { work(0); }, [&] { work(1); }, [&] { work(2); });
  std::printf("%lld to %lld\n", std::min(times[0], times[1]), std::max(times[0], times[1]));
  assert(total == times[0] + times[1] + times[2]);
}

CASE(time_passes_through_an_atomic, "assertion") {
  std::atomic<long long> age{0};
  const long long start = milliseconds();
  together([&] { age.store(milliseconds() - start, kRelaxed); }, [&] { assert(age.load(kRelaxed) != 77); });
}

CASE(time_picks_a_bucket, "invalid-access") {
  const long long start = milliseconds();
  const auto buckets = std::make_unique<int[]>(4);
  ++buckets[static_cast<std::size_t>(std::min(milliseconds() - start, 4LL))];
}

// Neither thread knows of the other's branch.
CASE(branches_that_contradict, "verified") {
  const long long start = milliseconds();
  const long long age = milliseconds() - start;
  int owners = 0;
  together([&] { age > 5 ? ++owners : 0; }, [&] { age <= 5 ? ++owners : 0; });
  assert(owners == 1);
}

CASE(poll_keeps_its_last_reading, "verified") {
  std::atomic<bool> ready{false};
  together([&] { ready = true; },
           [&] {
             const long long deadline = milliseconds() + 100;
             long long now = 0;
             while ((now = milliseconds()) < deadline && !ready) {
             }
             assert(ready || now >= deadline);
           });
}

CASE(poll_on_an_old_reading, "livelock") {
  const std::atomic<bool> ready{false};
  const long long deadline = milliseconds() + 100;
  const long long now = milliseconds();
  for (; !ready; milliseconds()) {
    if (now >= deadline) break;
  }
}

CASE(fault_after_weeks_of_delay, "inconclusive: held up for more than ten days") {
  const long long start = milliseconds();
  assert(static_cast<int>(milliseconds() - start) >= 0);
}

// Returns the rounds that it waited, up to `most`.
int wait_for_the_time_left(int most) {
  std::mutex lock;
  std::condition_variable changed;
  bool done = false;
  int rounds = 0;
  together(
      [&] {
        const auto deadline = std::chrono::steady_clock::now() + 1s;
        for (std::unique_lock guard(lock); !done; rounds = std::min(rounds + 1, most)) {
          const auto left = deadline - std::chrono::steady_clock::now();
          if (left <= 0s) break;
          changed.wait_for(guard, left);
        }
      },
      [&] {
        const std::lock_guard guard(lock);
        done = true;
        changed.notify_one();
      });
  return rounds;
}
CASE(each_wait_has_a_new_timeout, "verified") { wait_for_the_time_left(0); }
CASE(fault_after_six_new_timeouts, "assertion") { assert(wait_for_the_time_left(6) < 6); }

CASE(time_is_formatted, "verified") {
  const long long start = milliseconds();
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%lld ms", milliseconds() - start);
  std::puts(text.data());
}

CASE(time_becomes_a_string, "verified") {
  const long long start = milliseconds();
  std::puts(("took " + std::to_string(milliseconds() - start)).c_str());
}

CASE(entry_expires_after_a_minute, "assertion") {
  const std::time_t start = std::time(nullptr);
  assert(std::difftime(std::time(nullptr), start) < 60);
}

CASE(histogram_by_powers_of_two, "verified") {
  std::array<int, 65> buckets{};
  const long long start = milliseconds();
  ++buckets[static_cast<std::size_t>(__builtin_clzll(static_cast<unsigned long long>(milliseconds() - start) | 1U))];
}

CASE(two_timers_have_one_key, "assertion") {
  std::map<std::chrono::steady_clock::time_point, int> timers;
  for (const int timer : {1, 2}) timers[std::chrono::steady_clock::now() + 1s] = timer;
  assert(timers.size() == 2);
}

CASE(remainder_of_the_time, "inconclusive: depends on the time is passed to lldiv") {
  assert(std::lldiv(milliseconds(), 1000).rem != 77);
}

// The one notification may wake the waiter that has a timeout, which then finds its deadline behind it.
void give_one_job_to_two(bool looks_after_a_timeout) {
  std::mutex lock;
  std::condition_variable changed;
  bool has_job = false;
  bool is_done = false;
  const auto take = [&] {
    is_done |= std::exchange(has_job, false);
    if (is_done) changed.notify_all();
  };
  together(
      [&] {
        std::unique_lock guard(lock);
        if (changed.wait_for(guard, 1ms) == std::cv_status::no_timeout || looks_after_a_timeout) take();
      },
      [&] {
        std::unique_lock guard(lock);
        changed.wait(guard, [&] { return has_job || is_done; });
        take();
      },
      [&] {
        const std::lock_guard guard(lock);
        has_job = true;
        changed.notify_one();
      });
}
CASE(timeout_uses_up_a_notification, "deadlock") { give_one_job_to_two(false); }
CASE(waiter_looks_after_its_timeout, "verified") { give_one_job_to_two(true); }
