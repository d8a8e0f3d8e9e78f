// Where a loop keeps its state, and how long a round can be. Each fault needs a round that looks like the one before it
// to anyone who overlooks that part of the state.
#include <pthread.h>
#include <semaphore.h>

#include <alloca.h>
#include <cerrno>

#include <cstdarg>
#include <cstdlib>

#include "cases.hpp"

// `wait` must fail if it finds the flag unset three times.
template <class Wait>
void beside_a_setter(Wait wait) {
  std::atomic<bool> ready{false};
  together([&] { ready = true; }, [&] { wait(ready); });
}

[[gnu::noinline]] bool is_set(const std::atomic<bool>& flag) { return flag; }

CASE(state_in_the_callers_frame, "assertion") {
  beside_a_setter([](auto& ready) {
    for (int misses = 0; !is_set(ready);) assert(++misses < 3);
  });
}

[[gnu::noinline]] int one_more_unless_set(const std::atomic<bool>& flag, int misses) { return flag ? -1 : misses + 1; }
CASE(state_only_in_the_callees_frame, "assertion") {
  beside_a_setter([](auto& ready) {
    for (int misses = 0; (misses = one_more_unless_set(ready, misses)) >= 0;) assert(misses < 3);
  });
}

[[gnu::noinline]] int variadic_one_more(const std::atomic<bool>* flag, ...) {
  if (*flag) return -1;
  std::va_list arguments;
  va_start(arguments, flag);
  const int misses = va_arg(arguments, int);
  va_end(arguments);
  return misses + 1;
}
CASE(state_in_variadic_arguments, "assertion") {
  beside_a_setter([](auto& ready) {
    for (int misses = 0; (misses = variadic_one_more(&ready, misses)) >= 0;) assert(misses < 3);
  });
}

struct Counts {
  long misses[4];
};
[[gnu::noinline]] long one_more_in_a_copy(const std::atomic<bool>& flag, Counts counts) {
  return flag ? -1 : counts.misses[3] + 1;
}
CASE(state_in_an_argument_on_the_stack, "assertion") {
  beside_a_setter([](auto& ready) {
    for (long misses = 0; (misses = one_more_in_a_copy(ready, {{0, 0, 0, misses}})) >= 0;) assert(misses < 3);
  });
}

std::atomic<int> one{1};

CASE(state_in_a_private_array, "assertion") {
  beside_a_setter([](auto& ready) {
    int misses[2] = {};
    for (const int index = one; !ready;) assert(++misses[index] < 3);
  });
}

CASE(state_in_an_alloca_block, "assertion") {
  beside_a_setter([](auto& ready) {
    auto* const misses = static_cast<char*>(alloca(static_cast<std::size_t>(one)));
    for (*misses = 0; !ready;) assert(++*misses < 3);
  });
}

CASE(state_in_a_floating_point_value, "assertion") {
  beside_a_setter([](auto& ready) {
    for (long double misses = 0; !ready;) assert(++misses < 3);
  });
}

CASE(state_in_a_loop_of_gotos, "assertion") {
  beside_a_setter([](auto& ready) {
    int misses = 0;
    if (one == 1) goto test;
  count:
    assert(++misses < 3);
  test:
    if (!ready) goto count;
  });
}

// A value that a round takes out of memory is state, although memory is the same at each load.
CASE(state_moved_out_of_memory, "assertion") {
  static int parked;
  beside_a_setter([](auto& ready) {
    for (;;) {
      const int misses = parked;
      parked = 0;
      if (ready) break;
      assert(misses < 2);
      parked = misses + 1;
    }
  });
}

// The library's loop calls back with the same arguments, and nobody sees its counter.
CASE(callbacks_are_no_rounds, "verified") {
  static int calls;
  for (int i = 0; i < 3; ++i) std::atexit([] { assert(one == 1 && calls == 0); });
  int items[4] = {};
  std::qsort(items, 4, sizeof *items, [](const void*, const void*) { return one - 1; });
}

CASE(spin_in_a_callback, "verified") {
  static std::atomic<bool> ready;
  std::thread setter([] { ready = true; });
  int items[3] = {};
  std::qsort(items, 3, sizeof *items, [](const void*, const void*) {
    while (!ready) {
    }
    return 0;
  });
  setter.join();
}

// Every load is at the one place, and only the inner loop's counter tells when a round is over.
void scan_until_set(int slots, bool ever_set) {
  static std::atomic<bool> flags[1000];
  together([&] { flags[slots - 1] = ever_set; },
           [&] {
             for (int i = 0; !flags[i];) i = (i + 1) % slots;
           });
}
CASE(round_of_a_thousand_locations, "verified") { scan_until_set(1000, true); }
CASE(long_round_for_ever, "livelock") { scan_until_set(1000, false); }

CASE(round_of_three_hundred_visits, "livelock") {
  for (;;) {
    for (int i = 0; i < 300; ++i) {
      if (one == 0) return;
    }
  }
}

CASE(spin_for_long_and_then_wait, "verified") {
  static std::atomic<int> work, stop, epoch;
  const auto signal = [](std::atomic<int>& flag) {
    flag = 1;
    ++epoch;
    epoch.notify_one();
  };
  together(
      [] {
        for (;;) {
          for (int i = 0; i < 64 && stop == 0; ++i) {
            if (work == 0) continue;
            work = 0;
            work.notify_one();
            break;
          }
          const int seen = epoch;
          if (stop != 0) return;
          if (work == 0) epoch.wait(seen);
        }
      },
      [&] {
        signal(work);
        work.wait(1);
        signal(stop);
      });
}

// The exchange changes nothing, so its round is idle. But it is a write, and the only one that can race.
CASE(idle_update_races_with_a_plain_read, "data-race") {
  int word = 0;
  std::atomic<bool> done{false}, left{false};
  together(
      [&] {
        while (!done.load(kRelaxed)) std::atomic_ref(word).exchange(0, kRelaxed);
        left.store(true, kRelaxed);
      },
      [&] { done.store(true, kRelaxed); },
      [&] {
        while (!left.load(kRelaxed)) {
        }
        assert(word == 0);
      });
}

CASE(store_repeated_after_another_thread_cleared_it, "assertion") {
  std::atomic<int> waiting{0}, done{0};
  waiting = 1;
  together([&] { waiting = 0; });
  const std::jthread finisher([&] { done = 1; });
  while (done == 0) waiting = 1;
  assert(waiting == 0);
}

// In C++20 the relaxed store ends the release sequence.
CASE(store_repeated_with_a_weaker_order, "assertion") {
  std::atomic<int> data{0}, ready{0}, seen{0};
  together(
      [&] {
        data.store(1, kRelaxed);
        ready.store(1, kRelease);
        while (seen.load(kAcquire) == 0) ready.store(1, kRelaxed);
      },
      [&] {
        while (ready.load(kAcquire) == 0) continue;
        assert(data.load(kRelaxed) == 1);
        seen.store(1, kRelease);
      });
}

CASE(round_sets_errno, "assertion") {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const std::jthread poster([&] { sem_post(&semaphore); });
  errno = 0;
  while (sem_trywait(&semaphore) != 0) continue;
  assert(errno == 0);
}

// The first attempt fails on this thread's own hold, and the second can fail only on a round of the poller's.
CASE(counted_retry_fails_on_an_idle_round, "assertion") {
  pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
  std::atomic<bool> stop{false};
  pthread_mutex_lock(&inner);
  const std::jthread poller([&] {
    while (!stop) pthread_mutex_lock(&inner), pthread_mutex_unlock(&inner);
  });
  bool taken = false;
  for (volatile int attempt = 0; attempt < 2 && !taken; attempt = attempt + 1) {
    pthread_mutex_lock(&outer);
    taken = pthread_mutex_trylock(&inner) == 0;
    if (taken || attempt == 0) pthread_mutex_unlock(&inner);
    pthread_mutex_unlock(&outer);
  }
  stop = true;
  assert(taken);
}
