// The id table under real signals, which stop a thread at any instruction.
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/time.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <ctime>
#include <fencepost/sync.hpp>
#include <iostream>
#include <memory>
#include <thread>
#include "tests/method_ids/churn.hpp"
#include "tests/support/pinned_threads.hpp"

namespace fencepost::method_ids_test {
namespace {

// Afterwards the signal is ignored, as one may still be pending.
class SignalHandler {
 public:
  SignalHandler(int number, void (*handler)(int)) : number_(number) { std::signal(number, handler); }
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler() { std::signal(number_, SIG_IGN); }

 private:
  int number_;
};

struct Profile {
  Churn churn;
  std::atomic<std::size_t> samples{0};
  std::atomic<std::size_t> live{0};
  std::atomic<std::size_t> wrong{0};
};
std::atomic<Profile*> profile{nullptr};

void take_sample(int /*signal*/) {
  Profile& into = *profile.load();
  Churn::Tally tally;
  into.churn.check_posts(tally);
  into.live += tally.live;
  into.wrong += tally.wrong;
  ++into.samples;
}

void set_profiling_interval(suseconds_t microseconds) {
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  ASSERT_EQ(setitimer(ITIMER_PROF, &timer, nullptr), 0);
}

TEST(MethodIdSignals, ASigprofHandlerResolvesDuringChurn) {
  const auto taken = std::make_unique<Profile>();
  profile = taken.get();
  const SignalHandler handler(SIGPROF, take_sample);
  set_profiling_interval(500);
  testing::run_pinned(2, [&](std::size_t thread) {
    std::minstd_rand random(thread + 1);
    while (taken->samples < 150) {
      taken->churn.run_one_loader(random);
    }
  });
  set_profiling_interval(0);
  EXPECT_EQ(taken->wrong, 0U);
  EXPECT_GT(taken->live, 0U);
  std::cout << "covered: " << taken->samples << " SIGPROF samples during churn, which found " << taken->live
            << " live ids\n";
}

TEST(MethodIdSignals, APinInTheHandlerOfAStoppedMutatorHoldsOffTheFree) {
  static MethodIdTable<Method> table;
  static std::atomic<MethodId> id;
  static std::atomic<int> step;
  static std::atomic<int> code_read;
  step = 0;
  LoaderIds loader(table);
  Method method{42};
  id = loader.add(&method);
  const SignalHandler handler(SIGPROF, [](int) {
    const auto pinned = table.pin(id);
    for (step = 1; table.contains(id);) sched_yield();
    const timespec nap{0, 20'000'000};
    nanosleep(&nap, nullptr);
    code_read = pinned->code;
  });
  Safepoint safepoint;
  std::jthread mutator_thread([&](const std::stop_token& stop) {
    for (Mutator mutator(safepoint); !stop.stop_requested();) mutator.poll();
  });
  safepoint.run([&](const AtSafepoint&) {
    pthread_kill(mutator_thread.native_handle(), SIGPROF);
    while (step == 0) std::this_thread::yield();
    loader.clear();
    table.await_pins();
    method.code = 0;  // Stands for freeing it.
  });
  EXPECT_EQ(code_read, 42);
}

enum class Victim { kRunning, kFrozen, kReleased, kNeverReleased };
std::atomic<Victim> victim{Victim::kRunning};

// Gives up in the end, so that a lock fails the test and does not hang it.
void freeze(int /*signal*/) {
  const int saved_errno = errno;
  victim = Victim::kFrozen;
  const timespec nap{0, 100'000};
  for (int naps = 0; naps < 100'000 && victim != Victim::kReleased; ++naps) {
    nanosleep(&nap, nullptr);
  }
  victim = victim == Victim::kReleased ? Victim::kRunning : Victim::kNeverReleased;
  errno = saved_errno;
}

void wait_while_victim_is(Victim state) {
  while (victim == state) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

TEST(MethodIdSignals, AFrozenThreadHoldsUpNoOther) {
  constexpr int kFreezes = 100;
  MethodIdTable<Method> table;
  LoaderIds shared(table);
  Method method;
  const auto use_everything = [&] {
    LoaderIds(table).add(&method);
    const MethodId id = shared.add(&method);
    table.replace(id, &method);
    shared.destroy(shared.ensure(2).add(&method));
    shared.destroy(id);
  };
  victim = Victim::kRunning;
  const SignalHandler handler(SIGUSR1, freeze);
  std::jthread thread([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      use_everything();
    }
  });
  for (int round = 0; round < kFreezes; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    ASSERT_EQ(pthread_kill(thread.native_handle(), SIGUSR1), 0);
    wait_while_victim_is(Victim::kRunning);
    use_everything();
    Victim frozen = Victim::kFrozen;
    ASSERT_TRUE(victim.compare_exchange_strong(frozen, Victim::kReleased)) << "a call waited for the frozen thread";
    wait_while_victim_is(Victim::kReleased);
  }
  std::cout << "covered: progress while another thread was frozen by a signal, " << kFreezes << " times\n";
}

}  // namespace
}  // namespace fencepost::method_ids_test
