// The rest of the standard library, crashes, and what cannot be modelled.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "cases.hpp"

CASE(containers_under_a_lock, "verified") {
  std::mutex lock;
  std::map<int, std::string> map;
  std::unordered_map<std::string, int> table;
  std::list<int> list;
  std::deque<int> queue;
  const auto fill = [&](int base) {
    std::lock_guard guard(lock);
    for (int i = base; i < base + 8; ++i) {
      map[i] = std::string(40, 'x') + std::to_string(i);
      table[map[i]] = i;
      list.push_back(i);
      queue.push_front(i);
    }
    map.erase(base + 3);
    list.reverse();
    list.sort();
  };
  together([&] { fill(0); }, [&] { fill(8); });
  assert(map.size() == 14 && map.rbegin()->first == 15 && table.size() == 16 && list.back() == 15);
}

CASE(list_reversed_while_read, "data-race") {
  std::list<int> list{1, 2, 3};
  together([&] { list.reverse(); }, [&] { assert(list.front() != 2); });
}

CASE(map_grows_while_walked, "data-race") {
  std::map<int, int> map{{1, 1}, {2, 2}};
  auto position = map.begin();
  together([&] { map[3] = 3; }, [&] { ++position; });
}

CASE(string_shared, "data-race|invalid-access") {
  std::string text = "a";
  together([&] { text += "b"; }, [&] { text += "c"; });
}

CASE(stream_shared, "data-race") {
  std::ostringstream text;
  together([&] { text << 1; }, [&] { text << 2; });
}

CASE(streams, "verified") {
  const auto say = [] {
    std::stringstream text;
    text << std::setw(4) << std::hex << 255 << ' ' << 1.5;
    int number = 0;
    text >> number;
    assert(number == 255);
    std::cout << text.str() << std::endl;
    std::cerr << std::this_thread::get_id() << '\n';
  };
  together(say, say);
}

CASE(printing_hides_no_race, "data-race") {
  int shared = 0;
  const auto say = [&] { std::printf("%d\n", ++shared); };
  together(say, say);
}

CASE(memset_races, "data-race") {
  char bytes[64] = {};
  together([&] { std::fill(bytes, bytes + 64, 1); }, [&] { assert(bytes[40] < 2); });
}

CASE(neighbouring_bytes, "verified") {
  char bytes[2] = {};
  together([&] { bytes[0] = 1; }, [&] { bytes[1] = 2; });
  assert(bytes[0] + bytes[1] == 3);
}

CASE(shared_and_weak_pointers, "verified") {
  auto owner = std::make_shared<std::vector<int>>(3, 7);
  std::weak_ptr weak = owner;
  together([&] { owner.reset(); },
           [&] {
             if (const auto held = weak.lock()) assert(held->at(2) == 7);
           },
           [copy = owner]() mutable { copy.reset(); });
}

CASE(atomic_shared_pointer, "verified") {
#ifdef __cpp_lib_atomic_shared_ptr
  std::atomic<std::shared_ptr<int>> current{std::make_shared<int>(1)};
#else
  std::shared_ptr<int> current = std::make_shared<int>(1);
#endif
  together([&] { std::atomic_exchange(&current, std::make_shared<int>(2)); },
           [&] { assert(*std::atomic_exchange(&current, std::make_shared<int>(3)) < 3); });
}

CASE(async_and_futures, "verified") {
  std::shared_future<int> first = std::async(std::launch::async, [] { return 1; }).share();
  std::future<int> second = std::async(std::launch::async, [first] { return first.get() + 1; });
  assert(second.get() + std::async(std::launch::deferred, [] { return 1; }).get() == 3);
}

CASE(exception_crosses_threads, "verified") {
  struct Failure {
    std::vector<int> detail{1, 2};
  };
  std::packaged_task<void()> task([] { throw Failure(); });
  std::future<void> result = task.get_future();
  std::thread worker(std::move(task));
  try {
    result.get();
    assert(false);
  } catch (const Failure& failure) {
    assert(failure.detail[1] == 2);
  }
  worker.join();
}

CASE(promise_never_kept, "deadlock") {
  std::promise<int> promise;
  promise.get_future().get();
}

CASE(future_polled, "verified") {
  std::future<int> result = std::async(std::launch::async, [] { return 1; });
  while (result.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
  }
}

CASE(value_at_thread_exit, "verified") {
  std::promise<int> promise;
  std::jthread worker([&] { promise.set_value_at_thread_exit(4); });
  assert(promise.get_future().get() == 4);
}

CASE(atomic_ref_then_plain, "verified") {
  int total = 0;
  for (int round = 0; round < 2; ++round) {
    const auto add = [&] { std::atomic_ref(total).fetch_add(1, kRelaxed); };
    together(add, add);
    assert(total == 2);
    total = 0;
  }
}

CASE(atomic_ref_beside_plain, "data-race") {
  int total = 0;
  together([&] { std::atomic_ref(total).fetch_add(1); }, [&] { assert(total < 2); });
}

CASE(atomic_double, "verified") {
  std::atomic<double> total{0};
  const auto add = [&] { total.fetch_add(0.5); };
  together(add, add);
  assert(total == 1);
}

CASE(errno_is_per_thread, "verified") {
  std::atomic<int> steps{0};
  const auto keep = [&](int value) {
    errno = value;
    ++steps;
    assert(errno == value);
  };
  together([&] { keep(1); }, [&] { keep(2); });
}

[[gnu::no_sanitize("thread"), gnu::noinline]] void add_unseen(int& total) { ++total; }

CASE(opting_out_hides_nothing, "data-race") {
  int total = 0;
  together([&] { add_unseen(total); }, [&] { add_unseen(total); });
}

CASE(seeded_random_numbers, "verified") {
  std::srand(3);
  std::mt19937 random(4);
  std::atomic<unsigned long> total{0};
  const unsigned long step = random() + static_cast<unsigned long>(std::rand());
  together([&] { total += step; }, [&] { total += step; });
  assert(total == 2 * step);
}

CASE(uncaught_exception, "crash") {
  together([] { throw std::runtime_error("no space"); });
}

CASE(thread_never_joined, "crash") {
  const std::thread forgotten([] {});
}

CASE(null_pointer, "crash") {
  static std::atomic<int*> pointer;
  *pointer.load() = 1;
}

int recurse(volatile int* depth) {
  volatile int next = *depth + 1;
  return next > 0 ? recurse(&next) + next : 0;
}

CASE(stack_overflow, "crash") {
  together([] {
    volatile int depth = 0;
    recurse(&depth);
  });
}

CASE(exit_with_failure, "crash") {
  together([] { std::exit(3); });
}

CASE(exit_with_success, "verified") {
  together([] { std::exit(0); });
  assert(false);
}

CASE(double_free, "invalid-access") {
  std::atomic<int*> block{new int};
  const auto release = [&] { delete block.load(); };
  together(release, release);
}

CASE(one_past_the_end, "invalid-access") {
  std::atomic<int*> block{new int[3]};
  block.load()[3] = 1;
}

CASE(seed_from_time, "inconclusive: depends on the time is passed to srand") {
  std::srand(static_cast<unsigned>(std::time(nullptr)));
  assert(std::rand() % 1000 != 7);
}

CASE(engine_seeded_from_clock, "inconclusive: through more than 2,000 operations") {
  std::mt19937 random(static_cast<unsigned>(std::chrono::system_clock::now().time_since_epoch().count()));
  std::atomic<unsigned long> drawn{0};
  drawn = random() % 1000;
  assert(drawn != 7);
}

CASE(random_device, "inconclusive: random_device") { std::random_device()(); }

CASE(process_id, "inconclusive: a call of getpid") { assert(getpid() != 0); }

CASE(cancel_state_is_each_threads_own, "verified") {
  const auto toggle = [] {
    int old = -1;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old);
    assert(old == PTHREAD_CANCEL_ENABLE);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old);
    assert(old == PTHREAD_CANCEL_DISABLE);
  };
  together(toggle, toggle);
}

CASE(cancel_state_into_one_variable, "data-race") {
  static int old;
  const auto disable = [] { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old); };
  together(disable, disable);
}

CASE(cancellation, "inconclusive: a call of pthread_cancel") { pthread_cancel(pthread_self()); }

CASE(fork_with_handlers, "inconclusive: a call of fork") {
  pthread_atfork(std::abort, nullptr, nullptr);
  assert(fork() >= 0);
}

CASE(standard_input, "inconclusive: a call of getc") {
  int number = 0;
  std::cin >> number;
}

CASE(file_output, "inconclusive: a call of") { std::ofstream("/dev/null") << 1; }

CASE(assembly_atomic, "inconclusive: in inline assembly") {
  int total = 0;
#if defined(__x86_64__)
  asm volatile("lock; incl %0" : "+m"(total));
#else
  asm volatile("stlr wzr, %0" : "+Q"(total));
#endif
}

CASE(assembly_that_touches_nothing, "verified") {
#if defined(__x86_64__)
  asm volatile("pause\n\trep; nop" ::: "memory");
#else
  asm volatile("yield" ::: "memory");
#endif
}

CASE(variable_that_is_only_written, "data-race") {
  static int last;
  together([] { last = 1; }, [] { last = 2; });
}

CASE(atomic_of_an_odd_size, "inconclusive: size is not 1, 2, 4, 8 or 16") {
  struct Triple {
    long first, second, third;
  };
  static std::atomic<Triple> triple;
  triple = Triple{1, 2, 3};
}

CASE(output_after_the_streams_are_unsynchronised, "data-race") {
  std::ios::sync_with_stdio(false);
  together([] { std::cout << "one\n"; }, [] { std::cout << "two\n"; });
}

CASE(base_changed_during_output, "data-race") {
  together([] { std::cout << std::hex; }, [] { std::cout << 255; });
}
