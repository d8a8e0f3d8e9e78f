#include <gtest/gtest.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <future>
#include <latch>
#include <list>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <fencepost/sync.hpp>

#include "tests/support/message_of.hpp"

namespace fencepost::testing {
namespace {

// Only a failing test waits this long.
constexpr std::chrono::seconds kHang{20};

void do_nothing(const AtSafepoint&) {}

TEST(Safepoint, ReturnsTheResultAndProvesWhoseItIs) {
  Safepoint ours;
  Safepoint other;
  EXPECT_TRUE(ours.run([&](const AtSafepoint& at) { return at.is_of(ours) && !at.is_of(other); }));
}

TEST(Safepoint, NothingRunsDuringAPause) {
  Safepoint safepoint;
  std::atomic<int> running{0};
  std::atomic<bool> done{false};
  std::latch started(2);
  const auto work = [&](auto stop_here) {
    started.count_down();
    while (!done) {
      ++running;
      std::this_thread::yield();
      --running;
      stop_here();
    }
  };
  const std::jthread mutator_thread([&] {
    Mutator mutator(safepoint);
    work([&] { mutator.poll(); });
  });
  const std::jthread worker_thread([&] {
    SuspendibleJoiner joiner(safepoint);
    work([&] { joiner.yield(); });
  });
  started.wait();
  for (int pause = 0; pause < 50; ++pause) {
    EXPECT_EQ(safepoint.run([&](const AtSafepoint&) { return running.load(); }), 0);
    std::this_thread::yield();
  }
  done = true;
}

TEST(Safepoint, DoesNotWaitForBlockedMutatorsOrWorkersThatLeft) {
  Safepoint safepoint;
  const auto pause_elsewhere = [&] { const std::jthread thread([&] { safepoint.run(do_nothing); }); };
  {
    Mutator mutator(safepoint);
    const Blocked blocked(mutator);
    pause_elsewhere();
  }
  {
    SuspendibleJoiner joiner(safepoint);
    const SuspendibleLeaver leaver(joiner);
    pause_elsewhere();
  }
  const SuspendibleJoiner inactive(safepoint, false);
  pause_elsewhere();
  EXPECT_FALSE(inactive.should_yield());
}

TEST(Safepoint, AMutatorCanRunAnOperationThatThrows) {
  Safepoint safepoint;
  Mutator mutator(safepoint);
  EXPECT_THROW(safepoint.run([](const AtSafepoint&) { throw std::runtime_error("heap"); }), std::runtime_error);
  EXPECT_NO_THROW(Blocked{mutator}) << "it is running again";
}

TEST(Safepoint, TwoRuntimesDoNotStopEachOther) {
  Safepoint first;
  Safepoint second;
  const Mutator mutator(first);
  EXPECT_TRUE(std::async(std::launch::async, [&] {
                return second.run([&](const AtSafepoint&) { return !first.is_at_safepoint(); });
              }).get());
}

TEST(Safepoint, AThreadRunsInOneAtATime) {
  Safepoint first;
  Safepoint second;
  Mutator mutator(first);
  EXPECT_EQ(message_of<std::logic_error>([&] { const Mutator both(second); }),
            "cannot attach a mutator: this thread is a running mutator of another Safepoint, and must first be Blocked "
            "there");
  EXPECT_THROW(SuspendibleJoiner{second}, std::logic_error);
  const Blocked blocked(mutator);
  EXPECT_NO_THROW(Mutator{second});
}

TEST(Safepoint, AnOperationFindsEveryMutatorAndKnowsThatItIsOne) {
  Safepoint safepoint;
  Safepoint other;
  int record = 0;
  std::thread([&] { const Mutator gone(safepoint); }).join();
  const Mutator mutator(safepoint, &record);
  EXPECT_FALSE(safepoint.is_at_safepoint());
  safepoint.run([&](const AtSafepoint& proof) {
    EXPECT_TRUE(safepoint.is_at_safepoint() && !other.is_at_safepoint());
    ASSERT_EQ(safepoint.mutators(proof).size(), 1U);
    EXPECT_EQ(safepoint.mutators(proof).front().context, &record);
    EXPECT_EQ(safepoint.mutators(proof).front().thread, std::this_thread::get_id());
    EXPECT_THROW((void)other.mutators(proof), std::invalid_argument);
  });
}

TEST(Safepoint, MisuseIsRefusedBeforeItCanBlock) {
  Safepoint safepoint;
  safepoint.run([&](const AtSafepoint&) {
    EXPECT_EQ(message_of<std::logic_error>([&] { const SuspendibleJoiner joiner(safepoint); }),
              "cannot join the suspendible set: this thread is running a safepoint operation");
    EXPECT_THROW(Mutator{safepoint}, std::logic_error);
    EXPECT_THROW(safepoint.run(do_nothing), std::logic_error);
  });
  Mutator mutator(safepoint);
  EXPECT_EQ(message_of<std::logic_error>([&] { const Mutator again(safepoint); }),
            "cannot attach a mutator: this thread is a running mutator");
  const Blocked blocked(mutator);
  EXPECT_EQ(message_of<std::logic_error>([&] { const Blocked again(mutator); }),
            "cannot block: this thread is not a running mutator");
}

TEST(NoSafepoint, RefusesWhateverCouldStopTheThread) {
  Safepoint safepoint;
  SuspendibleJoiner joiner(safepoint);
  const NoSafepoint evacuating;
  EXPECT_EQ(message_of<std::logic_error>([&] { joiner.yield(); }), "cannot yield inside a NoSafepoint scope");
  EXPECT_THROW(SuspendibleLeaver{joiner}, std::logic_error);
  EXPECT_THROW(Blocked{safepoint}, std::logic_error);
}

TEST(NoSafepoint, AJoinIsRefusedEvenWhileAPauseWouldBlockIt) {
  Safepoint safepoint;
  std::future<void> worker;
  safepoint.run([&](const AtSafepoint&) {
    worker = std::async(std::launch::async, [&] {
      const NoSafepoint evacuating;
      const SuspendibleJoiner joiner(safepoint);
    });
    EXPECT_EQ(worker.wait_for(kHang), std::future_status::ready);
  });
  EXPECT_THROW(worker.get(), std::logic_error);
}

// A thread that tries to attach during a pause. The constructor returns once it sleeps.
class Sleeper {
 public:
  explicit Sleeper(Safepoint& safepoint)
      : thread_([&] {
          id_ = gettid();
          const Mutator mutator(safepoint);
        }) {
    while (id_ == 0) std::this_thread::yield();
    for (std::string state; state != "S"; std::this_thread::yield()) {
      std::ifstream("/proc/self/task/" + std::to_string(id_) + "/stat") >> state >> state >> state;
    }
  }
  pthread_t handle() { return thread_.native_handle(); }

 private:
  std::atomic<pid_t> id_{0};
  std::jthread thread_;
};

TEST(Safepoint, PausesEndWhileAStoppedThreadIsFrozen) {
  enum Frost : std::uint8_t { kNone, kFrozen, kThawed };
  static std::atomic<Frost> frost;
  frost = kNone;
  const auto previous = std::signal(SIGUSR1, [](int) {
    for (frost = kFrozen; frost != kThawed;) sleep(0);
  });
  Safepoint safepoint;
  std::list<Sleeper> sleepers;
  safepoint.run([&](const AtSafepoint&) {
    pthread_kill(sleepers.emplace_back(safepoint).handle(), SIGUSR1);
    while (frost != kFrozen) std::this_thread::yield();
  });
  const auto pauses = std::async(std::launch::async, [&] {
    for (int pause = 0; pause < 4; ++pause)
      safepoint.run([&](const AtSafepoint&) { sleepers.emplace_back(safepoint); });
  });
  EXPECT_EQ(pauses.wait_for(kHang), std::future_status::ready);
  frost = kThawed;
  std::signal(SIGUSR1, previous);
}

TEST(WorkerPool, GivesEachWorkerAnIdAndAThread) {
  WorkerPool pool(4);
  for (unsigned count = 1; count <= pool.size(); ++count) {
    std::vector<std::thread::id> threads(count);
    std::latch together(count);
    pool.run(count, [&](unsigned id) {
      threads.at(id) = std::this_thread::get_id();
      together.arrive_and_wait();
    });
    EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), count);
  }
}

TEST(WorkerPool, RethrowsAfterAllHaveEndedAndStaysUsable) {
  WorkerPool pool(3);
  std::atomic<int> ended{0};
  const auto fail = [&](unsigned id) {
    ++ended;
    if (id != 0) throw std::runtime_error("worker " + std::to_string(id));
  };
  EXPECT_EQ(message_of<std::runtime_error>([&] { pool.run(3, fail); }), "worker 1");
  EXPECT_EQ(ended, 3);
  EXPECT_NO_THROW(pool.run(3, [](unsigned) {}));
}

TEST(WorkerPool, RefusesBadCountsAndNesting) {
  EXPECT_THROW(WorkerPool{0}, std::invalid_argument);
  WorkerPool pool(2);
  const auto nothing = [](unsigned) {};
  EXPECT_EQ(message_of<std::invalid_argument>([&] { pool.run(3, nothing); }), "cannot run 3 workers in a pool of 2");
  EXPECT_THROW(pool.run(0, nothing), std::invalid_argument);
  EXPECT_THROW(pool.run(1, [&](unsigned) { pool.run(1, nothing); }), std::logic_error);
}

}  // namespace
}  // namespace fencepost::testing
