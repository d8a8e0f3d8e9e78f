// Allocations that fail, and workers and heaps that throw.
#include <gtest/gtest.h>

#include <atomic>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/collector/hooked_runtime.hpp"
#include "tests/support/message_of.hpp"

namespace fencepost::testing {
namespace {

// Each collection frees the whole heap, so none is upgraded for poor progress.
void free_everything(HookedRuntime& runtime) {
  runtime.hook = [&runtime](Work work, Step&) {
    if (work == Work::kFinalMark || work == Work::kFull) runtime.used = 0;
    return true;
  };
}

TEST(AllocationFailure, AHeapWithNothingLiveIsNeverFull) {
  constexpr int kEach = 200;
  for (const Heuristic heuristic : {Heuristic::kAggressive, Heuristic::kPassive}) {
    HookedRuntime runtime({.heuristic = heuristic});
    free_everything(runtime);
    std::atomic<int> allocated{0};
    const auto allocate = [&] {
      Mutator mutator(runtime.safepoint);
      const auto take_all_of_it = [&] { return runtime.used.exchange(EmptyHeap::kCapacity) == 0; };
      for (int round = 0; round < kEach; ++round, mutator.poll()) {
        if (!take_all_of_it() && !runtime.collector.collect_and_retry(take_all_of_it)) continue;
        allocated += runtime.used == EmptyHeap::kCapacity ? 1 : 0;  // No collection has come since.
        runtime.collector.note_allocation(EmptyHeap::kCapacity);
      }
    };
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) thread = std::jthread(allocate);
    threads.clear();
    runtime.collector.stop();
    EXPECT_EQ(allocated, 4 * kEach);
  }
}

TEST(AllocationFailure, ARetryThatFailsBringsAFullCollectionInTheSamePause) {
  HookedRuntime runtime({.heuristic = Heuristic::kPassive});
  free_everything(runtime);
  int attempts = 0;
  const auto retry = [&](int successful) {
    runtime.used = EmptyHeap::kCapacity;
    attempts = 0;
    return runtime.collector.collect_and_retry([&] {
      EXPECT_TRUE(runtime.collector.own_pause() && runtime.collector.flags().bits == 0);
      return ++attempts == successful ? &attempts : nullptr;
    });
  };
  EXPECT_EQ(retry(1), &attempts);
  EXPECT_EQ(runtime.collector.counters().full, 0U);
  EXPECT_EQ(retry(2), &attempts);
  EXPECT_EQ(retry(3), nullptr);
  EXPECT_EQ(attempts, 2);
  runtime.collector.stop();  // A retry is answered before its collection has been counted.
  EXPECT_EQ(runtime.collector.counters().full, 2U);
  EXPECT_EQ(runtime.collector.counters().pauses, 3U);
}

TEST(AllocationFailure, ARetryIsAnsweredBeforeTheSinkCanHoldItUp) {
  struct PausingSink : EventSink {
    void cycle_ended(const CycleEvent&) noexcept override {
      safepoint.run([&](const AtSafepoint&) { ++pauses; });
    }
    Safepoint safepoint;
    int pauses = 0;
  } sink;
  EmptyHeap heap;
  Collector collector(sink.safepoint, heap, {}, &sink);
  const Mutator mutator(sink.safepoint);
  EXPECT_TRUE(collector.collect_and_retry([] { return true; }));
  collector.await_idle();
  EXPECT_EQ(sink.pauses, 1);
}

TEST(AllocationFailure, ARetrysExceptionIsItsCallersAlone) {
  HookedRuntime runtime;
  const Mutator mutator(runtime.safepoint);
  const auto succeed = [] { return true; };
  EXPECT_THROW(runtime.collector.collect_and_retry([]() -> bool { throw std::length_error(""); }), std::length_error);
  EXPECT_TRUE(runtime.collector.collect_and_retry(succeed));
  {
    const NoSafepoint scope;
    EXPECT_THROW(runtime.collector.collect_and_retry(succeed), std::logic_error);
  }
  runtime.collector.stop();
  EXPECT_EQ(message_of<std::runtime_error>([&] { runtime.collector.collect_and_retry(succeed); }),
            "the heap is full and its collector has stopped");
}

TEST(AllocationFailure, RepeatedOnesReachAFullCollectionInEveryMode) {
  for (const Heuristic mode : {Heuristic::kAdaptive, Heuristic::kStatic, Heuristic::kAggressive, Heuristic::kPassive}) {
    HookedRuntime runtime({.heuristic = mode});
    free_everything(runtime);
    unsigned failures = 0;
    do {
      runtime.used = EmptyHeap::kCapacity;
      runtime.collector.note_allocation(EmptyHeap::kCapacity);
      runtime.collector.await_idle();
      runtime.used = EmptyHeap::kCapacity;
    } while (++failures < 100 && runtime.collector.collect(Request::kAllocationFailure) != Outcome::kFullyCollected);
    EXPECT_EQ(failures, CollectorConfig{}.max_degenerated_since_full + 1);
  }
}

// Returns the phases of one requested cycle in which the heap catches a worker's exception so many times in `failing`.
std::string phases_after_catching(Work failing, int times) {
  HookedRuntime runtime({.workers = 2}, {.failed = nullptr});
  runtime.used = EmptyHeap::kCapacity;
  runtime.hook = [&](Work work, Step& step) {
    if (work == Work::kFinalUpdateRefs) runtime.used = 0;
    if (work != failing || times-- <= 0) return true;
    EXPECT_THROW(step.run_workers(Phase::kMarkObjects, [](Worker&) { throw std::bad_alloc(); }), std::bad_alloc);
    return true;
  };
  const bool full = runtime.collector.collect(Request::kConcurrent) == Outcome::kFullyCollected;
  return runtime.take_phases() + (full ? "upgraded" : "");
}

TEST(WorkerFailure, ALongStepThatCaughtOneIsFinishedInAPauseOrReplaced) {
  for (const auto& [work, point] :
       {std::pair{Work::kMark, "Mark"}, {Work::kEvacuate, "Evacuation"}, {Work::kUpdateRefs, "Update Refs"}}) {
    const std::string degenerated = "; 1 Pause Degenerated GC (" + std::string(point) + "); ";
    EXPECT_TRUE(phases_after_catching(work, 1).ends_with(degenerated)) << point;
    EXPECT_TRUE(phases_after_catching(work, 2).ends_with(degenerated + "upgraded")) << point;
  }
}

TEST(WorkerFailure, AnyOtherStepThatCaughtOneStopsTheCollector) {
  for (const Work work : {Work::kInitMark, Work::kFinalMark, Work::kFinalUpdateRefs, Work::kReset}) {
    EXPECT_THROW(phases_after_catching(work, 1), std::bad_alloc);
  }
}

TEST(HeapFailure, IsReportedThoughNobodyWaits) {
  ::testing::internal::CaptureStderr();
  HookedRuntime runtime({.heuristic = Heuristic::kAggressive});
  runtime.hook = [](Work, Step&) -> bool { throw std::runtime_error("corrupt heap"); };
  runtime.collector.note_allocation(1);
  while (!runtime.collector.failure()) std::this_thread::yield();
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "fencepost: collector stopped: corrupt heap\n");
  EXPECT_EQ(runtime.collector.cancellation(), Cancellation::kShutdown);
  EXPECT_TRUE(runtime.notes.ends_with("Cancelling GC: Heap Failure: corrupt heap; Cancelling GC: Stopping VM; "));
}

TEST(HeapFailure, AThreadsHookThatThrowsStopsTheCollector) {
  const auto fail = [](unsigned worker) {
    if (worker == 1) throw std::runtime_error("no such core");
  };
  HookedRuntime runtime({.workers = 2}, {.thread_started = fail, .failed = nullptr});
  EXPECT_EQ(message_of<std::runtime_error>([&] { runtime.collector.collect(Request::kFull); }), "no such core");
}

}  // namespace
}  // namespace fencepost::testing
