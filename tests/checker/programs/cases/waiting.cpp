// Locks and waits, from the standard library and pthreads.
#include <pthread.h>
#include <semaphore.h>

#include <barrier>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>

#include "cases.hpp"

using namespace std::chrono_literals;

CASE(lock_order, "deadlock") {
  std::mutex a, b;
  together([&] { std::lock_guard x(a), y(b); }, [&] { std::lock_guard x(b), y(a); });
}

CASE(lock_twice, "deadlock") {
  std::mutex lock;
  std::lock_guard first(lock), second(lock);
}

CASE(recursive_lock, "verified") {
  std::recursive_mutex lock;
  int shared = 0;
  const auto add = [&] {
    std::lock_guard outer(lock);
    {
      std::lock_guard inner(lock);
    }
    ++shared;
  };
  together(add, add);
  assert(shared == 2);
}

CASE(try_lock_may_fail, "assertion") {
  std::mutex lock;
  const auto attempt = [&] { assert(std::unique_lock(lock, std::try_to_lock).owns_lock()); };
  together(attempt, attempt);
}

CASE(timed_lock_in_a_loop, "verified") {
  std::timed_mutex lock;
  int shared = 0;
  const auto add = [&] {
    while (!lock.try_lock_for(1ms)) {
    }
    ++shared;
    lock.unlock();
  };
  together(add, add);
  assert(shared == 2);
}

template <class WriterGuard>
void readers_and_writer() {
  std::shared_mutex lock;
  int shared = 0;
  const auto read = [&] {
    std::shared_lock guard(lock);
    assert(shared != 1);
  };
  together(read, read, [&] {
    WriterGuard guard(lock);
    shared = 2;
  });
}
CASE(shared_lock, "verified") { readers_and_writer<std::unique_lock<std::shared_mutex>>(); }
CASE(write_under_shared_lock, "data-race") { readers_and_writer<std::shared_lock<std::shared_mutex>>(); }

CASE(unlock_by_another, "crash") {
  std::mutex lock;
  lock.lock();
  together([&] { lock.unlock(); });
}

CASE(once_with_exception, "verified") {
  std::once_flag flag;
  int attempts = 0, value = 0;
  const auto initialize = [&] {
    try {
      std::call_once(flag, [&] {
        if (++attempts == 1) throw 1;
        value = 7;
      });
      assert(value == 7);
    } catch (int) {
    }
  };
  together(initialize, initialize, initialize);
  assert(attempts == 2);
}

// Two waiters want different things from one condition variable.
void take_turns(void (std::condition_variable::*notify)()) {
  std::mutex lock;
  std::condition_variable changed;
  int turn = 0;
  const auto play = [&](int me) {
    std::unique_lock guard(lock);
    changed.wait(guard, [&] { return turn == me; });
    ++turn;
    (changed.*notify)();
  };
  together([&] { play(2); }, [&] { play(1); }, [&] { play(0); });
}
CASE(notify_one_wakes_the_wrong_waiter, "deadlock") { take_turns(&std::condition_variable::notify_one); }
CASE(notify_all_wakes_the_right_waiter, "verified") { take_turns(&std::condition_variable::notify_all); }

void two_consumers(bool always_notify) {
  std::mutex lock;
  std::condition_variable filled;
  int items = 0;
  const auto consume = [&] {
    std::unique_lock guard(lock);
    while (items == 0) filled.wait(guard);
    --items;
  };
  together(consume, consume, [&] {
    for (int i = 0; i < 2; ++i) {
      std::lock_guard guard(lock);
      if (++items == 1 || always_notify) filled.notify_one();
    }
  });
}
CASE(one_notify_for_each_item, "verified") { two_consumers(true); }
CASE(notify_only_when_it_was_empty, "deadlock") { two_consumers(false); }

CASE(second_change_is_not_notified, "deadlock") {
  std::mutex lock;
  std::condition_variable changed;
  int stage = 0;
  together(
      [&] {
        std::unique_lock guard(lock);
        changed.wait(guard, [&] { return stage == 2; });
      },
      [&] {
        for (int next : {1, 2}) {
          std::lock_guard guard(lock);
          stage = next;
          if (next == 1) changed.notify_all();
        }
      });
}

CASE(notify_after_the_waiter_has_gone, "invalid-access|data-race") {
  struct Shared {
    std::mutex lock;
    std::condition_variable changed;
    bool done = false;
  }* const shared = new Shared;
  together(
      [&] {
        shared->lock.lock();
        shared->done = true;
        shared->lock.unlock();
        shared->changed.notify_one();
      },
      [&] {
        {
          std::unique_lock guard(shared->lock);
          shared->changed.wait(guard, [&] { return shared->done; });
        }
        delete shared;
      });
}

CASE(any_lock_with_a_condition, "verified") {
  std::shared_mutex lock;
  std::condition_variable_any changed;
  bool done = false;
  together(
      [&] {
        std::shared_lock guard(lock);
        changed.wait(guard, [&] { return done; });
      },
      [&] {
        const std::lock_guard guard(lock);
        done = true;
        changed.notify_one();
      });
}

CASE(stop_token_ends_a_wait, "verified") {
  std::mutex lock;
  std::condition_variable_any changed;
  std::jthread worker([&](std::stop_token stop) {
    std::unique_lock guard(lock);
    changed.wait(guard, stop, [] { return false; });
  });
}

CASE(stop_token_ends_a_spin, "verified") {
  std::jthread worker([](std::stop_token stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(1ms);
  });
}

void atomic_turns(bool all) {
  std::atomic<int> turn{0};
  const auto play = [&](int me) {
    for (int seen = turn.load(); seen != me; seen = turn.load()) turn.wait(seen);
    turn.store(me + 1);
    all ? turn.notify_all() : turn.notify_one();
  };
  together([&] { play(2); }, [&] { play(1); }, [&] { play(0); });
}
CASE(atomic_notify_one_wakes_the_wrong_waiter, "deadlock") { atomic_turns(false); }
CASE(atomic_notify_all, "verified") { atomic_turns(true); }

CASE(atomic_notify_before_store, "deadlock") {
  std::atomic_flag flag;
  together([&] { flag.wait(false); },
           [&] {
             flag.notify_all();
             flag.test_and_set();
           });
}

CASE(barrier_phases, "verified") {
  int cells[2] = {}, phases = 0;
  std::barrier meet(2, [&]() noexcept { ++phases; });
  const auto work = [&](int me) {
    for (int round = 1; round <= 2; ++round) {
      cells[me] = round;
      meet.arrive_and_wait();
      assert(cells[1 - me] == round);
      meet.arrive_and_wait();
    }
  };
  together([&] { work(0); }, [&] { work(1); });
  assert(phases == 4);
}

CASE(latch_one_short, "deadlock") {
  std::latch done(3);
  together([&] { done.count_down(); }, [&] { done.arrive_and_wait(); });
}

void enter_with_permits(int permits) {
  std::counting_semaphore<2> gate(permits);
  int inside = 0;
  const auto enter = [&] {
    gate.acquire();
    ++inside;
    gate.release();
  };
  together(enter, enter, enter);
}
// Up to version 15, libstdc++ can sleep on a free permit: GCC bug 104928. With other libraries this is verified.
CASE(semaphore_as_lock, "deadlock") { enter_with_permits(1); }
CASE(semaphore_lets_two_in, "data-race") { enter_with_permits(2); }

CASE(semaphore_times_out, "assertion") {
  std::binary_semaphore ready(0);
  together([&] { ready.release(); }, [&] { assert(ready.try_acquire_for(1h)); });
}

CASE(pthread_barrier, "verified") {
  pthread_barrier_t meet;
  pthread_barrier_init(&meet, nullptr, 2);
  int cells[2] = {};
  std::atomic<int> serial{0};
  const auto work = [&](int me) {
    cells[me] = 1;
    serial += pthread_barrier_wait(&meet) == PTHREAD_BARRIER_SERIAL_THREAD;
    assert(cells[1 - me] == 1);
    pthread_barrier_wait(&meet);
    cells[me] = 2;
  };
  together([&] { work(0); }, [&] { work(1); });
  assert(serial == 1);
}

// The second read lock can queue behind the writer.
CASE(rwlock_prefers_writers, "inconclusive: queue behind a waiting writer") {
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
  pthread_rwlock_t lock;
  pthread_rwlock_init(&lock, &attributes);
  together([&] { pthread_rwlock_wrlock(&lock), pthread_rwlock_unlock(&lock); },
           [&] {
             for (int i = 0; i < 2; ++i) pthread_rwlock_rdlock(&lock);
             for (int i = 0; i < 2; ++i) pthread_rwlock_unlock(&lock);
           });
}

CASE(robust_mutex, "inconclusive: a mutex that is robust") {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t lock;
  pthread_mutex_init(&lock, &attributes);
  together([&] { pthread_mutex_lock(&lock); });
  assert(pthread_mutex_lock(&lock) == EOWNERDEAD);
}

CASE(detached_thread_is_left_waiting, "verified") {
  std::thread([] {
    static std::atomic<int> forever{0};
    forever.wait(0);
  }).detach();
}

CASE(forty_threads, "verified") {
  int cells[40] = {};
  std::thread threads[40];
  for (int i = 0; i < 40; ++i) threads[i] = std::thread([&cells, i] { cells[i] = i; });
  for (std::thread& thread : threads) thread.join();
  assert(cells[39] == 39);
}
