#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/collector/hooked_runtime.hpp"
#include "tests/support/message_of.hpp"

namespace fencepost::testing {
namespace {

TEST(Collector, RunsEachShapeOfCycle) {
  const std::string marking = "0 Pause Init Mark; 0 Concurrent marking; 0 Pause Final Mark; ";
  HookedRuntime early;
  EXPECT_EQ(early.collector.collect(Request::kConcurrent), Outcome::kCollected);
  EXPECT_EQ(early.take_phases(), marking +
                                     "0 Concurrent evacuation; 0 Pause Init Update Refs; 0 Concurrent update "
                                     "references; 0 Pause Final Update Refs; 0 Concurrent reset bitmaps; ");
  EXPECT_EQ(early.collector.collect(Request::kFull), Outcome::kFullyCollected);
  EXPECT_EQ(early.take_phases(), "1 Pause Full; ");

  HookedRuntime folded({.update_refs = UpdateRefs::kFolded});
  folded.collector.collect(Request::kConcurrent);
  EXPECT_EQ(folded.take_phases(), marking + "0 Concurrent evacuation; 0 Concurrent reset bitmaps; ");
  EXPECT_EQ(folded.collector.flags().bits, PhaseFlags::kForwarded);
  EXPECT_EQ(folded.collector.counters().folded, 1U);

  HookedRuntime abbreviated;
  abbreviated.hook = [](Work work, Step&) { return work != Work::kFinalMark; };
  abbreviated.collector.collect(Request::kConcurrent);
  EXPECT_EQ(abbreviated.take_phases(), marking + "0 Concurrent reset bitmaps; ");
  EXPECT_EQ(abbreviated.collector.counters().abbreviated, 1U);
}

TEST(Collector, DegeneratesFromTheStepThatFollowsTheFailure) {
  for (const auto& [failing, point] : {std::pair{Work::kInitMark, "Mark"},
                                       {Work::kMark, "Mark"},
                                       {Work::kFinalMark, "Evacuation"},
                                       {Work::kEvacuate, "Evacuation"},
                                       {Work::kInitUpdateRefs, "Update Refs"},
                                       {Work::kUpdateRefs, "Update Refs"},
                                       {Work::kFinalUpdateRefs, "Outside of Cycle"},
                                       {Work::kReset, "Outside of Cycle"}}) {
    HookedRuntime runtime;
    runtime.hook = [&runtime, failing = failing](Work work, Step& step) {
      if (work == failing && step.timeline().gc_id() == 0) runtime.collector.request(Request::kAllocationFailure);
      return true;
    };
    runtime.collector.request(Request::kConcurrent);
    runtime.collector.await_idle();
    const std::string phases = runtime.take_phases();
    EXPECT_TRUE(phases.ends_with("; 1 Pause Degenerated GC (" + std::string(point) + "); ")) << phases;
    const CollectorCounters counters = runtime.collector.counters();
    EXPECT_EQ(counters.marking.degenerated, failing <= Work::kMark ? 1U : 0U);
    EXPECT_EQ(counters.marking.cancelled + counters.marking.succeeded, 1U);
    EXPECT_EQ(counters.update_refs.degenerated, std::string(point) == "Update Refs" ? 1U : 0U);
  }
}

TEST(Collector, UpgradesOnlyAfterPoorProgressOrAFailedEvacuation) {
  const auto outcome = [](std::size_t freed, bool evacuates) {
    HookedRuntime runtime;
    runtime.used = EmptyHeap::kCapacity / 2;
    runtime.hook = [&](Work work, Step&) {
      if (work == Work::kFinalUpdateRefs) runtime.used -= freed;
      return work != Work::kEvacuate || evacuates;
    };
    return runtime.collector.collect(Request::kAllocationFailure);
  };
  EXPECT_EQ(outcome(EmptyHeap::kRegionSize, true), Outcome::kCollected);
  EXPECT_EQ(outcome(EmptyHeap::kRegionSize - 1, true), Outcome::kFullyCollected);
  EXPECT_EQ(outcome(EmptyHeap::kRegionSize, false), Outcome::kFullyCollected);
}

TEST(Collector, RecordsThePeakAfterEachConcurrentPhase) {
  HookedRuntime runtime;
  runtime.hook = [&](Work work, Step&) {
    runtime.used = work == Work::kEvacuate ? 900 : 100;
    return true;
  };
  runtime.collector.collect(Request::kConcurrent);
  EXPECT_EQ(runtime.collector.counters().peak_used, 900U);
  EXPECT_EQ(runtime.collector.counters().pauses, 4U);
}

TEST(Collector, SleepsUntilAllocationWakesTheHeuristic) {
  HookedRuntime runtime;
  runtime.used = EmptyHeap::kCapacity;
  const int looks = runtime.looks;
  runtime.collector.note_allocation(EmptyHeap::kCapacity / 128 - 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_EQ(runtime.looks, looks);
  runtime.collector.note_allocation(1);
  runtime.collector.await_idle();
  EXPECT_EQ(runtime.collector.counters().concurrent, 1U);
}

TEST(Collector, WorkersGetIdsAndJoinTheSetOnlyOutsidePauses) {
  HookedRuntime runtime({.workers = 3});
  std::mutex mutex;
  std::multiset<unsigned> ids;
  runtime.hook = [&](Work work, Step& step) {
    if (work != Work::kMark && work != Work::kFinalMark) return true;
    step.run_workers(Phase::kMarkObjects, [&](Worker& worker) {
      EXPECT_EQ(WorkerSession::current()->id(), worker.id());
      EXPECT_EQ(runtime.collector.timeline().current_phase(), Phase::kMarkObjects);
      EXPECT_EQ(runtime.collector.own_pause().has_value(), work == Work::kFinalMark);
      EXPECT_FALSE(worker.yield_and_check_cancelled());
      if (work == Work::kMark) {
        EXPECT_THROW(worker.joiner().join(), std::logic_error) << "it has joined already";
      } else {
        EXPECT_THROW(SuspendibleJoiner{runtime.safepoint}, std::logic_error) << "it would wait for its own pause";
      }
      const std::lock_guard lock(mutex);
      ids.insert(worker.id());
    });
    return true;
  };
  runtime.collector.collect(Request::kConcurrent);
  EXPECT_EQ(ids, (std::multiset<unsigned>{0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(runtime.worker_events, 6);
  EXPECT_EQ(WorkerSession::current(), nullptr);
}

TEST(Collector, AWorkersExceptionReachesEveryCallerAndLeavesNobodyStopped) {
  for (const Work failing : {Work::kMark, Work::kFinalMark}) {
    HookedRuntime runtime({.workers = 2}, {.failed = nullptr});
    runtime.hook = [&](Work work, Step& step) {
      if (work != failing) return true;
      step.run_workers(Phase::kMarkObjects, [](Worker& worker) {
        if (worker.id() == 1) throw std::runtime_error("corrupt heap");
        while (!worker.yield_and_check_cancelled()) std::this_thread::yield();
      });
      return true;
    };
    const Mutator mutator(runtime.safepoint);
    EXPECT_EQ(message_of<std::runtime_error>([&] { runtime.collector.collect(Request::kConcurrent); }), "corrupt heap");
    EXPECT_THROW(runtime.collector.collect(Request::kAllocationFailure), std::runtime_error);
    EXPECT_THROW(runtime.collector.stop(), std::runtime_error);
    EXPECT_EQ(runtime.collector.counters().ended, 1U);
    EXPECT_FALSE(runtime.collector.own_pause());
  }
}

TEST(Collector, ItsOwnThreadsCannotWaitForIt) {
  HookedRuntime runtime({.workers = 2});
  runtime.hook = [&](Work, Step& step) {
    EXPECT_THROW(runtime.collector.await_idle(), std::logic_error);
    step.run_workers(Phase::kMarkObjects, [&](Worker&) { EXPECT_THROW(runtime.collector.stop(), std::logic_error); });
    return true;
  };
  EXPECT_EQ(runtime.collector.collect(Request::kConcurrent), Outcome::kCollected);
}

TEST(Collector, EachPhaseHasItsOwnNumberOfWorkers) {
  HookedRuntime runtime({.workers = 4, .phase_workers = {.mark = 2, .reset = 1, .degenerated = 3, .full = 2}});
  std::string counts;
  runtime.hook = [&](Work, Step& step) {
    std::atomic<unsigned> ran{0};
    step.run_workers(Phase::kMarkObjects, [&](Worker&) { ++ran; });
    counts += std::to_string(ran.exchange(0));
    step.run_workers(Phase::kMarkObjects, step.max_workers(), [&](Worker&) { ++ran; });
    EXPECT_EQ(ran, 4U);
    return true;
  };
  runtime.collector.collect(Request::kConcurrent);
  EXPECT_EQ(std::exchange(counts, ""), "42444441");
  runtime.collector.collect(Request::kAllocationFailure);
  EXPECT_EQ(counts, "333333332");
}

TEST(Collector, CallsItsHooksOnEachOfItsThreads) {
  std::mutex mutex;
  std::map<unsigned, std::string> history;
  std::map<unsigned, std::set<std::thread::id>> threads;
  const auto recorder = [&](const char* what) {
    return [&, what](unsigned worker) {
      const std::lock_guard lock(mutex);
      history[worker] += what;
      threads[worker].insert(std::this_thread::get_id());
    };
  };
  HookedRuntime runtime({.workers = 3}, {.thread_started = recorder("start "), .thread_ending = recorder("end")});
  runtime.hook = [&](Work, Step& step) {
    step.run_workers(Phase::kCompact, [&](Worker& worker) { recorder("work ")(worker.id()); });
    return true;
  };
  runtime.collector.collect(Request::kFull);
  runtime.collector.stop();
  for (unsigned worker = 0; worker < 3; ++worker) {
    EXPECT_EQ(history[worker], "start work end");
    EXPECT_EQ(threads[worker].size(), 1U);
  }
}

TEST(Collector, CollectsPeriodicallyWithNoAllocation) {
  constexpr std::chrono::milliseconds kInterval{5};
  const TimePoint start = Clock::now();
  HookedRuntime runtime({.periodic_interval = kInterval});
  while (runtime.collector.counters().concurrent < 3) std::this_thread::sleep_for(kInterval / 5);
  runtime.collector.stop();
  EXPECT_GE(Clock::now() - start, kInterval * runtime.collector.counters().started);
  EXPECT_TRUE(runtime.notes.starts_with("Trigger: Time since last GC is larger than guaranteed interval; "));
}

TEST(Collector, IsNotStarvedByAStreamOfOtherPauses) {
  HookedRuntime runtime;
  std::atomic<int> pauses{0};
  const std::jthread stream([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      runtime.safepoint.run([&](const AtSafepoint&) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        ++pauses;
      });
    }
  });
  while (pauses == 0) std::this_thread::yield();
  std::vector<int> seen;
  runtime.hook = [&](Work, Step&) { return seen.emplace_back(pauses) > 0; };
  runtime.collector.collect(Request::kConcurrent);
  // Each step lets a pause or two go first, and a busy machine a few more. Unfair locks let thousands.
  EXPECT_LT(seen.back() - seen.front(), 1000);
}

TEST(Collector, TurnsRequestsAwayOnceStopped) {
  HookedRuntime runtime;
  runtime.collector.stop();
  runtime.collector.stop();
  EXPECT_EQ(runtime.collector.collect(Request::kAllocationFailure), Outcome::kShutDown);
}

TEST(Collector, TwoInOneProcessAreIndependent) {
  HookedRuntime first;
  HookedRuntime second;
  const Mutator never_polls(first.safepoint);
  second.hook = [&](Work, Step&) { return !first.collector.own_pause(); };
  second.collector.collect(Request::kConcurrent);
  EXPECT_EQ(second.collector.counters().pauses, 4U);
  EXPECT_EQ(first.collector.counters().started, 0U);
}

TEST(Collector, RefusesAHeapWithNoRegions) {
  struct NoRegions : EmptyHeap {
    std::size_t region_size() const noexcept override { return 0; }
  } heap;
  Safepoint safepoint;
  EXPECT_EQ(message_of<std::invalid_argument>([&] { const Collector collector(safepoint, heap); }),
            "Heap::region_size must be from 1 to the heap's capacity");
}

}  // namespace
}  // namespace fencepost::testing
