// Well-known concurrent structures as people write them, each beside a well-known way of getting it wrong.
#include <concurrentqueue/concurrentqueue.h>

#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/stack.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <vector>

#include "cases.hpp"

// A losing pop reads the link of a node that the winner is putting on the free list, and neither access is atomic.
CASE(boost_stack, "data-race") {
  boost::lockfree::stack<int> stack(2);
  stack.push(1);
  int first = 0, second = 0;
  together([&] { stack.pop(first); }, [&] { stack.pop(second); });
  assert(first + second == 1);
}

CASE(boost_queue, "verified") {
  boost::lockfree::queue<int> queue(2);
  int value = 0;
  together([&] { queue.push(1); }, [&] { queue.pop(value); });
  assert(value == 1 || queue.pop(value));
}

CASE(moodycamel_queue, "verified") {
  moodycamel::ConcurrentQueue<int> queue(32);
  together([&] { queue.enqueue(7); },
           [&] {
             if (int value = 0; queue.try_dequeue(value)) assert(value == 7);
           });
}

void thread_pool(bool stops_under_lock) {
  std::mutex lock;
  std::condition_variable changed;
  std::queue<std::function<void()>> tasks;
  std::atomic<bool> stopping{false};
  std::atomic<int> done{0};
  const auto work = [&] {
    for (;;) {
      std::unique_lock guard(lock);
      changed.wait(guard, [&] { return stopping || !tasks.empty(); });
      if (tasks.empty()) return;
      const std::function<void()> task = std::move(tasks.front());
      tasks.pop();
      guard.unlock();
      task();
    }
  };
  together(work, work, [&] {
    for (int i = 0; i < 2; ++i) {
      {
        const std::lock_guard guard(lock);
        tasks.push([&] { ++done; });
      }
      changed.notify_one();
    }
    if (stops_under_lock) lock.lock();
    stopping = true;
    if (stops_under_lock) lock.unlock();
    changed.notify_all();
  });
  assert(done == 2);
}
CASE(pool_stops, "verified") { thread_pool(true); }
CASE(pool_misses_the_stop, "deadlock") { thread_pool(false); }

void hazard_pointer(std::memory_order announce) {
  std::atomic<int*> current{new int(1)}, hazard{nullptr};
  int* retired = nullptr;
  together(
      [&] {
        int* seen = nullptr;
        do {
          seen = current.load();
          hazard.store(seen, announce);
        } while (seen != current.load());
        assert(*seen > 0);
        hazard.store(nullptr, kRelease);
      },
      [&] {
        retired = current.exchange(new int(2));
        while (hazard.load() == retired) std::this_thread::yield();
        delete retired;
      });
  delete current.load();
}
CASE(hazard_is_announced, "verified") { hazard_pointer(std::memory_order_seq_cst); }
CASE(hazard_is_announced_late, "invalid-access|data-race") { hazard_pointer(kRelease); }

void work_stealing(bool fenced) {
  std::atomic<long> top{0}, bottom{2};
  std::atomic<int> slots[2] = {1, 2};
  const auto take = [&] {
    const long b = bottom.load(kRelaxed) - 1;
    bottom.store(b, kRelaxed);
    if (fenced) std::atomic_thread_fence(std::memory_order_seq_cst);
    long t = top.load(kRelaxed);
    int item = t <= b ? slots[b].load(kRelaxed) : 0;
    if (t == b && !top.compare_exchange_strong(t, t + 1, std::memory_order_seq_cst, kRelaxed)) item = 0;
    if (t >= b) bottom.store(b + 1, kRelaxed);
    return item;
  };
  const auto steal = [&] {
    long t = top.load(kAcquire);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (t >= bottom.load(kAcquire)) return 0;
    const int item = slots[t].load(kRelaxed);
    return top.compare_exchange_strong(t, t + 1, std::memory_order_seq_cst, kRelaxed) ? item : 0;
  };
  int taken = 0, stolen[2] = {};
  together([&] { taken = take(); }, [&] { stolen[0] = steal(); }, [&] { stolen[1] = steal(); });
  assert(taken + stolen[0] + stolen[1] <= 3);
}
CASE(deque_with_its_fence, "verified") { work_stealing(true); }
CASE(deque_without_its_fence, "assertion") { work_stealing(false); }

CASE(linked_queue, "verified") {
  struct Node {
    int value;
    std::atomic<Node*> next;
  };
  Node* const dummy = new Node{0, nullptr};
  std::atomic<Node*> head{dummy}, tail{dummy};
  const auto enqueue = [&](int value) {
    Node* const node = new Node{value, nullptr};
    for (;;) {
      Node* last = tail.load(kAcquire);
      Node* next = last->next.load(kAcquire);
      if (next != nullptr) {
        tail.compare_exchange_weak(last, next, kRelease, kRelaxed);
      } else if (last->next.compare_exchange_weak(next, node, kRelease, kRelaxed)) {
        tail.compare_exchange_strong(last, node, kRelease, kRelaxed);
        return;
      }
    }
  };
  const auto dequeue = [&] {
    for (;;) {
      Node* first = head.load(kAcquire);
      Node* const next = first->next.load(kAcquire);
      if (next != nullptr && head.compare_exchange_weak(first, next, kRelease, kRelaxed)) return next->value;
    }
  };
  int sum = 0;
  together([&] { enqueue(1); }, [&] { enqueue(2); }, [&] { sum = dequeue(); });
  assert(sum + dequeue() == 3);
}

void queue_lock(std::memory_order link) {
  struct Waiter {
    std::atomic<Waiter*> next;
    std::atomic<bool> waits;
  };
  std::atomic<Waiter*> tail{nullptr};
  int inside = 0;
  Waiter waiters[3];
  const auto enter = [&](Waiter& me) {
    me.next.store(nullptr, kRelaxed);
    if (Waiter* before = tail.exchange(&me, std::memory_order_acq_rel)) {
      me.waits.store(true, kRelaxed);
      before->next.store(&me, link);
      while (me.waits.load(kAcquire)) {
      }
    }
    ++inside;
    if (Waiter* last = &me; tail.compare_exchange_strong(last, nullptr, kRelease, kRelaxed)) return;
    while (me.next.load(kAcquire) == nullptr) {
    }
    me.next.load(kRelaxed)->waits.store(false, kRelease);
  };
  together([&] { enter(waiters[0]); }, [&] { enter(waiters[1]); }, [&] { enter(waiters[2]); });
}
CASE(queue_lock_links_with_release, "verified") { queue_lock(kRelease); }
CASE(queue_lock_links_too_early, "livelock") { queue_lock(kRelaxed); }

CASE(copy_on_write_with_a_weak_cas, "verified") {
  std::atomic<const std::vector<int>*> current{new std::vector<int>};
  const auto append = [&] {
    const std::vector<int>* old = current.load();
    for (;;) {
      auto* const copy = new std::vector<int>(*old);
      copy->push_back(1);
      if (current.compare_exchange_weak(old, copy)) return;
      delete copy;
    }
  };
  together(append, append);
  assert(current.load()->size() == 2);
}

CASE(statistics_counters, "verified") {
  std::atomic<int> hits{0}, bytes{0};
  const auto count = [&] {
    hits.fetch_add(1, kRelaxed);
    bytes.fetch_add(8, kRelaxed);
  };
  together(count, count, count);
  assert(hits == 3 && bytes == 24);
}

void half_then_whole(int order) {
  static union {
    std::uint64_t whole;
    std::uint32_t halves[2];
  } age;
  together([] { __atomic_store_n(&age.whole, ~std::uint64_t{0}, __ATOMIC_RELAXED); },
           [&] {
             if (__atomic_load_n(&age.halves[0], order) != 0)
               assert(__atomic_load_n(&age.whole, __ATOMIC_RELAXED) != 0);
           });
}
CASE(whole_word_after_an_acquired_half, "verified") { half_then_whole(__ATOMIC_ACQUIRE); }
CASE(whole_word_older_than_its_half, "assertion") { half_then_whole(__ATOMIC_RELAXED); }

CASE(sixteen_bytes_at_once, "verified") {
  struct alignas(16) Pair {
    long low, high;
  };
  std::atomic<Pair> pair{Pair{0, 0}};
  const auto add = [&] {
    Pair old = pair.load(kRelaxed);
    while (!pair.compare_exchange_weak(old, {old.low + 1, old.high + 1})) assert(old.low == old.high);
  };
  together(add, add, [&] { pair.store({5, 5}); });
  assert(pair.exchange({0, 0}).high >= 5);
}
