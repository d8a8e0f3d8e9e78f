// Timed waits, sleeps and readings of the clock.
#include <chrono>
#include <condition_variable>
#include <mutex>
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
