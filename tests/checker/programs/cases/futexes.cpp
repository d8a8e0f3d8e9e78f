// Futexes, and the locks that are made from them.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.hpp"

// The three-state futex lock. A woken thread must leave the mark that others may be waiting.
void futex_lock(int mark_after_waking) {
  std::atomic<int> state{0};
  int inside = 0;
  const auto enter = [&] {
    if (int free = 0; !state.compare_exchange_strong(free, 1, kAcquire)) {
      for (int mark = 2; state.exchange(mark, kAcquire) != 0; mark = mark_after_waking) {
        syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, 2, nullptr);
      }
    }
    ++inside;
    if (state.exchange(0, kRelease) == 2) syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
  };
  together(enter, enter, enter);
  assert(inside == 3);
}
CASE(futex_mutex, "verified") { futex_lock(2); }
CASE(futex_mutex_forgets_a_waiter, "deadlock|livelock") { futex_lock(1); }

// Here the unlock ends with a store, which a woken thread's exchange could precede if the wake ordered nothing.
CASE(futex_mutex_unlocked_by_a_store, "verified") {
  std::atomic<int> state{0};
  const auto enter = [&] {
    if (int free = 0; !state.compare_exchange_strong(free, 1)) {
      while (state.exchange(2) != 0) syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, 2, nullptr);
    }
    if (state.fetch_sub(1) == 1) return;
    state = 0;
    syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
  };
  together(enter, enter);
}

// The textbook lock, whose woken threads could likewise all overlook the unlock.
CASE(flag_lock_with_waits, "verified") {
  std::atomic_flag held;
  const auto enter = [&] {
    while (held.test_and_set(kAcquire)) held.wait(true, kRelaxed);
    held.clear(kRelease);
    held.notify_one();
  };
  together(enter, enter, enter);
}

void wake_two(long most_expected) {
  std::atomic<int> open{0};
  const auto wait = [&] {
    while (open == 0) syscall(SYS_futex, &open, FUTEX_WAIT_PRIVATE, 0, nullptr);
  };
  together(wait, wait, [&] {
    open = 1;
    const long woken = syscall(SYS_futex, &open, FUTEX_WAKE_PRIVATE, 2);
    assert(woken >= 0 && woken <= most_expected);
  });
}
CASE(futex_wake_count_is_only_checked, "verified") { wake_two(2); }
CASE(futex_wake_count_matters, "inconclusive: a futex wake to report that it woke") { wake_two(1); }

CASE(private_futex_is_woken_as_a_shared_one, "deadlock") {
  std::atomic<int> open{0};
  together([&] { syscall(SYS_futex, &open, FUTEX_WAIT_PRIVATE, 0, nullptr); },
           [&] {
             open = 1;
             syscall(SYS_futex, &open, FUTEX_WAKE, 1);
           });
}
