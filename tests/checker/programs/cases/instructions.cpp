// What the pass makes of code that an optimizer would change, and of instructions beyond plain loads and stores.
#include <coroutine>
#include <cstdint>
#include <new>
#include <utility>

#include "cases.hpp"
#include "task.hpp"

struct Triple {
  long first, second, third;
};
[[gnu::noinline]] long sum_of(Triple triple, long more) { return triple.first + triple.second + triple.third + more; }

CASE(argument_beside_another_load, "data-race") {
  static Triple shared;
  static long other = 1;
  together([] { shared.first = 1; }, [] { sum_of(shared, other); });
}

CASE(unused_read, "data-race") {
  int shared = 0;
  together([&] { shared = 1; }, [&] { [[maybe_unused]] const int copy = shared; });
}

CASE(unused_read_of_a_pointer, "data-race") {
  int* shared = nullptr;
  together([&] { shared = nullptr; }, [&] { [[maybe_unused]] const int* const copy = shared; });
}

CASE(unused_read_through_null, "crash") {
  static std::atomic<int*> pointer;
  [[maybe_unused]] const int copy = *pointer.load();
}

[[gnu::pure]] int promised_pure(const int& value) { return value; }
CASE(unused_result_of_a_pure_function, "data-race") {
  int shared = 0;
  together([&] { shared = 1; }, [&] { static_cast<void>(promised_pure(shared)); });
}

CASE(write_in_a_destructor, "data-race") {
  struct Mortal {
    ~Mortal() { alive = 0; }
    int alive = 1;
  };
  alignas(Mortal) static char room[sizeof(Mortal)];
  auto* const mortal = new (room) Mortal;
  int seen = 0;
  together([&] { mortal->~Mortal(); }, [&] { seen = mortal->alive; });
}

CASE(read_that_is_not_chosen, "verified") {
  static int shared;
  static std::atomic<bool> use_own{true};
  together([] { shared = 1; },
           [] {
             const int own = 0;
             assert(*(use_own ? &own : &shared) == 0);
           });
}

CASE(fields_on_both_sides_of_a_write, "verified") {
  struct alignas(8) {
    char before, written, after;
  } fields{};
  together([&] { fields.written = 1; }, [&] { assert(fields.before == 0 && fields.after == 0); });
}

int ended;
thread_local struct Guard {
  ~Guard() { ended = used; }
  int used = 0;
} guard;

CASE(thread_local_destructor_runs, "verified") {
  together([] { guard.used = 1; });
  assert(ended == 1);
}

CASE(unreachable_is_reached, "crash") {
  static std::atomic<int> value;
  if (value == 0) __builtin_unreachable();
}

CASE(assumption_is_not_believed, "assertion") {
  static std::atomic<int> value;
  const int seen = value;
  __builtin_assume(seen != 0);
  assert(seen != 0);
}

CASE(maximum_and_sum_of_floats, "verified") {
  int most = 0;
  float sum = 0;
  const auto offer = [&](int value) {
    __atomic_fetch_max(&most, value, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum, static_cast<float>(value), __ATOMIC_RELAXED);
  };
  together([&] { offer(-1); }, [&] { offer(2); });
  assert(most == 2 && sum == 1);
}

template <class First, class Second>
struct Both {
  First first;
  Second second;
};
CASE(comma_in_an_argument_of_a_cas, "verified") {
  unsigned long word = 0, expected = 0;
  assert((__atomic_compare_exchange_n(&word, &expected, sizeof(Both<int, int>), false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)));
}

template <class T>
void wait_for_a_change(T first, T second) {
  std::atomic<T> value{first};
  together([&] { value.wait(first); },
           [&] {
             value = second;
             value.notify_one();
           });
}
CASE(waits_on_values_of_every_shape, "verified") {
  static int one, other;
  wait_for_a_change(false, true);
  wait_for_a_change(-1.0, 1.0);
  wait_for_a_change(&one, &other);
  wait_for_a_change(Both<signed char, char>{-1, 1}, {-1, 2});
  wait_for_a_change(Both<float, float>{1, 1}, {1, 2});
  wait_for_a_change(Both<long, double>{1, 1}, {1, 2});
}
CASE(wait_on_a_value_that_stays, "deadlock") { wait_for_a_change(Both<long, double>{-1, 1}, {-1, 1}); }

CASE(wait_through_a_reference, "deadlock") {
  short value = -1;
  std::atomic_ref(value).wait(-1);
}

void hand_over_a_coroutine(std::memory_order order) {
  struct HandOver : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle) const { slot.store(handle.address(), order); }
    std::atomic<void*>& slot;
    std::memory_order order;
  };
  std::atomic<void*> slot{nullptr};
  const auto task = [&]() -> Task {
    int steps = 1;
    co_await HandOver{{}, slot, order};
    assert(++steps == 2);
  };
  together([&] { task(); },
           [&] {
             while (slot.load(kAcquire) == nullptr) {
             }
             std::coroutine_handle<>::from_address(slot.load(kRelaxed)).resume();
           });
}
CASE(coroutine_moves_to_another_thread, "verified") { hand_over_a_coroutine(kRelease); }
CASE(coroutine_is_not_published, "data-race") { hand_over_a_coroutine(kRelaxed); }

CASE(non_temporal_store, "inconclusive: a non-temporal access") {
  static int shared;
  __builtin_nontemporal_store(1, &shared);
}

CASE(cycle_counter, "inconclusive: llvm.readcyclecounter") { assert(__builtin_readcyclecounter() != 0); }

CASE(assembly_that_only_computes, "verified") {
  std::uint64_t word = 1;
#if defined(__x86_64__)
  asm("bswapq %0" : "+r"(word));
#else
  asm("rev %0, %0" : "+r"(word));
#endif
  asm volatile("" : "+m"(word) : : "memory");
  assert(word == std::uint64_t{1} << 56U);
}
