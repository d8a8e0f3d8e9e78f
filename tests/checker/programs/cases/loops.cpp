// Spin and retry loops. Most of these faults show only in a round that a careless reduction would cut.
#include <mutex>

#include "cases.hpp"

struct Node {
  int value;
  Node* next;
};

CASE(treiber_stack, "verified") {
  std::atomic<Node*> head{nullptr};
  const auto push = [&](int value) {
    Node* node = new Node{value, head.load(kRelaxed)};
    while (!head.compare_exchange_weak(node->next, node, kRelease, kRelaxed)) {
    }
  };
  const auto pop = [&] {
    Node* node = head.load(kAcquire);
    while (node != nullptr && !head.compare_exchange_weak(node, node->next, kAcquire)) {
    }
    return node != nullptr ? node->value : 0;
  };
  int popped[2] = {};
  together([&] { push(1); }, [&] { push(2); }, [&] { popped[0] = pop(); }, [&] { popped[1] = pop(); });
  const int left = pop();
  assert(popped[0] + popped[1] + left + pop() == 3);
}

CASE(weak_cas_loop_that_stores, "verified") {
  struct Link {
    std::atomic<Link*> next;
  } links[3];
  std::atomic<Link*> head{nullptr};
  const auto push = [&](Link* link) {
    Link* top = head.load(kRelaxed);
    do {
      link->next.store(top, kRelaxed);
    } while (!head.compare_exchange_weak(top, link, kRelease, kRelaxed));
  };
  together([&] { push(&links[0]); }, [&] { push(&links[1]); }, [&] { push(&links[2]); });
  assert(head.load()->next.load()->next.load()->next.load() == nullptr);
}

CASE(reload_in_every_round, "verified") {
  std::atomic<int> total{0};
  const auto add = [&] {
    int seen = 0;
    do {
      seen = total.load(kRelaxed);
    } while (!total.compare_exchange_weak(seen, seen + 1, kRelaxed));
  };
  together(add, add, add);
  assert(total == 3);
}

CASE(loop_remembers_a_failure, "assertion") {
  std::atomic<int> total{0};
  const auto add = [&] {
    bool failed = false;
    for (int seen = total.load(); !total.compare_exchange_strong(seen, seen + 1);) failed = true;
    assert(!failed);
  };
  together(add, add);
}

CASE(failed_cas_sees_less_than_the_load, "data-race") {
  int payload = 0;
  std::atomic<int> version{0};
  together(
      [&] {
        payload = 1;
        version.store(1, kRelease);
      },
      [&] {
        int seen = version.load(kAcquire);
        while (!version.compare_exchange_strong(seen, seen + 2, kRelaxed)) {
        }
        if (seen == 1) assert(payload == 1);
      });
}

void race_with_an_idle_round(void (*write)(int&)) {
  int progress = 0;
  std::atomic<bool> done{false}, left{false};
  together(
      [&] {
        while (!done.load(kRelaxed)) assert(*static_cast<volatile int*>(&progress) < 2);
        left.store(true, kRelaxed);
      },
      [&] { done.store(true, kRelaxed); },
      [&] {
        while (!left.load(kRelaxed)) {
        }
        write(progress);
      });
}
CASE(only_an_idle_round_races, "data-race") {
  race_with_an_idle_round([](int& progress) { progress = 1; });
}
CASE(idle_round_races_with_an_atomic, "data-race") {
  race_with_an_idle_round([](int& progress) { std::atomic_ref(progress).store(1, kRelaxed); });
}

CASE(repeated_store_is_seen, "assertion") {
  std::atomic<int> request{0};
  std::atomic<bool> done{false};
  together(
      [&] {
        while (!done) request = 1;
      },
      [&] {
        const int first = request.exchange(0);
        const int second = request.exchange(0);
        done = true;
        assert(first + second < 2);
      });
}

CASE(repeated_write_under_a_lock_is_seen, "assertion") {
  std::mutex lock;
  int request = 0;
  bool done = false;
  together(
      [&] {
        for (;;) {
          std::lock_guard guard(lock);
          if (done) return;
          request = 1;
        }
      },
      [&] {
        int seen = 0;
        for (int i = 0; i < 3; ++i) {
          std::lock_guard guard(lock);
          seen += request;
          request = 0;
          done = i == 2;
        }
        assert(seen < 3);
      });
}

void poll_under_lock(bool ever_done) {
  std::mutex lock;
  bool done = false;
  together(
      [&] {
        std::unique_lock guard(lock);
        while (!done) {
          guard.unlock();
          std::this_thread::yield();
          guard.lock();
        }
      },
      [&] {
        std::lock_guard guard(lock);
        done = ever_done;
      });
}
CASE(polling_under_a_lock, "verified") { poll_under_lock(true); }
CASE(polling_for_ever, "livelock") { poll_under_lock(false); }

void peterson(std::memory_order store, std::memory_order load) {
  std::atomic<bool> wants[2] = {};
  std::atomic<int> turn{0};
  int inside = 0;
  const auto enter = [&](int me) {
    wants[me].store(true, store);
    turn.store(1 - me, store);
    while (wants[1 - me].load(load) && turn.load(load) != me) {
    }
    ++inside;
    wants[me].store(false, store);
  };
  together([&] { enter(0); }, [&] { enter(1); });
}
CASE(peterson_with_seq_cst, "verified") { peterson(std::memory_order_seq_cst, std::memory_order_seq_cst); }
CASE(peterson_with_release, "data-race") { peterson(kRelease, kAcquire); }

CASE(test_and_test_and_set, "verified") {
  std::atomic<bool> held{false};
  int inside = 0;
  const auto enter = [&] {
    while (held.exchange(true, kAcquire)) {
      while (held.load(kRelaxed)) std::this_thread::yield();
    }
    ++inside;
    held.store(false, kRelease);
  };
  together(enter, enter, enter);
  assert(inside == 3);
}

CASE(weak_cas_lock, "verified") {
  std::atomic<int> held{0};
  int inside = 0;
  const auto enter = [&] {
    for (int free = 0; !held.compare_exchange_weak(free, 1, kAcquire, kRelaxed);) free = 0;
    ++inside;
    held.store(0, kRelease);
  };
  together(enter, enter, enter);
  assert(inside == 3);
}

CASE(seqlock_reader_retries, "verified") {
  std::atomic<int> version{0}, left{0}, right{0};
  together(
      [&] {
        version.store(1, kRelaxed);
        std::atomic_thread_fence(kRelease);
        left.store(1, kRelaxed);
        right.store(1, kRelaxed);
        version.store(2, kRelease);
      },
      [&] {
        int before = 0, a = 0, b = 0;
        do {
          before = version.load(kAcquire);
          a = left.load(kRelaxed);
          b = right.load(kRelaxed);
          std::atomic_thread_fence(kAcquire);
        } while (before % 2 != 0 || before != version.load(kRelaxed));
        assert(a == b);
      });
}

CASE(backoff_with_a_cap, "verified") {
  std::atomic<bool> ready{false};
  together([&] { ready = true; },
           [&] {
             for (int pauses = 1; !ready; pauses = std::min(2 * pauses, 16)) {
               for (int i = 0; i < pauses; ++i) std::this_thread::yield();
             }
           });
}

CASE(bounded_spin_gives_up, "assertion") {
  std::atomic<bool> ready{false};
  together([&] { ready = true; },
           [&] {
             int spins = 0;
             while (!ready && spins < 200) ++spins;
             assert(spins < 200);
           });
}

CASE(loop_counts_its_rounds, "inconclusive: a loop was cut at a bound") {
  std::atomic<bool> ready{false};
  long spins = 0;
  together([&] { ready = true; },
           [&] {
             while (!ready) ++spins;
           });
  assert(spins >= 0);
}

CASE(loop_counts_spurious_failures, "inconclusive: a loop was cut at a bound") {
  std::atomic<int> total{0};
  long retries = 0;
  for (int seen = 0; !total.compare_exchange_weak(seen, seen + 1);) ++retries;
  assert(*static_cast<volatile long*>(&retries) >= 0);
}

CASE(fault_beside_an_unbounded_loop, "assertion") {
  std::atomic<long> ticks{0};
  std::atomic<bool> stop{false};
  together(
      [&] {
        while (!stop) ++ticks;
      },
      [&] {
        stop = true;
        assert(ticks != 2);
      });
}

CASE(spin_on_a_value_that_passes, "livelock") {
  std::atomic<int> stage{0};
  together([&] { stage = 1, stage = 2; },
           [&] {
             while (stage != 1) {
             }
           });
}

CASE(spin_on_a_plain_flag, "data-race") {
  volatile bool ready = false;
  together(
      [&] {
        while (!ready) {
        }
      },
      [&] { ready = true; });
}

CASE(endless_computation, "inconclusive: a loop did not end") {
  for (volatile unsigned i = 0;; i = i + 1) {
  }
}

CASE(ten_thousand_events, "verified") {
  std::atomic<int> total{0};
  for (int i = 0; i < 5000; ++i) total.store(total.load(kRelaxed) + 1, kRelaxed);
  assert(total == 5000);
}

CASE(loop_on_its_own_stack, "verified") {
  std::atomic<long> head{7};
  head.store(0, kRelaxed);
  const auto take = [&] {
    for (;;) {
      long seen = head.load(kAcquire);
      if (head.compare_exchange_strong(seen, seen + 1, kRelaxed)) return seen;
    }
  };
  long theirs = 0;
  std::thread other([&] { theirs = take(); });
  const long first = take(), second = take();
  other.join();
  assert(theirs + first + second == 3);
}

void poll_under(std::mutex& lock, const bool& done) {
  for (;;) {
    const std::lock_guard guard(lock);
    if (done) return;
  }
}

// Returns whether the lock was free at once.
bool interrupt_a_poller() {
  std::mutex lock;
  bool done = false, at_once = false;
  together([&] { poll_under(lock, done); },
           [&] {
             at_once = lock.try_lock();
             if (!at_once) lock.lock();
             done = true;
             lock.unlock();
           });
  return at_once;
}
CASE(try_lock_meets_an_idle_round, "assertion") { assert(interrupt_a_poller()); }
CASE(try_lock_beside_a_poller, "verified") { interrupt_a_poller(); }

// Each failure needs a round of its own, which has ended by the time of the next lock.
CASE(try_lock_meets_three_idle_rounds, "assertion") {
  std::mutex lock;
  bool done = false;
  int failures = 0;
  together([&] { poll_under(lock, done); },
           [&] {
             for (int attempt = 0; attempt < 3; ++attempt) {
               lock.try_lock() ? lock.unlock() : void(++failures);
               const std::lock_guard guard(lock);
             }
             const std::lock_guard guard(lock);
             done = true;
           });
  assert(failures < 3);
}

CASE(locks_taken_in_opposite_orders, "verified") {
  std::mutex a, b;
  int shared = 0;
  const auto add = [&](std::mutex& first, std::mutex& second) {
    const std::scoped_lock both(first, second);
    ++shared;
  };
  together([&] { add(a, b); }, [&] { add(b, a); });
  assert(shared == 2);
}

CASE(dead_value_that_one_path_reads, "assertion") {
  std::atomic<int> total{0};
  const auto add = [&] {
    int seen = 0, previous = 0;
    do {
      previous = seen;
      seen = total.load(kRelaxed);
    } while (!total.compare_exchange_strong(seen, seen + 1, kRelaxed));
    assert(previous == 0);
  };
  together(add, add);
}

// A loop that reads its position again whenever it finds the slot there unready.
template <bool kRemembers>
void find_ready_slot(std::memory_order reload) {
  int payload = 0;
  std::atomic<int> position{0};
  std::atomic<bool> ready[2] = {false, true};
  together(
      [&] {
        payload = 1;
        position.store(1, kRelease);
      },
      [&] {
        int at = position.load(kAcquire);
        const int first = at;
        while (!ready[at].load(kRelaxed)) at = position.load(reload);
        assert(payload == 1);
        assert(!kRemembers || at == first);
      });
}
CASE(reload_finds_the_slot, "verified") { find_ready_slot<false>(kAcquire); }
CASE(reload_is_remembered, "assertion") { find_ready_slot<true>(kAcquire); }
CASE(reload_sees_less_than_the_load, "data-race") { find_ready_slot<false>(kRelaxed); }
