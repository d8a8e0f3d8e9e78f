// Mutators, workers, a requester and another's safepoints, all at once on a real collector. The threads share plain
// words that only the protocol orders, so ThreadSanitizer reports any overlap that the counts below miss.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <thread>

#include "models/oracles/collector/watched_heap.hpp"
#include "tests/support/pinned_threads.hpp"

namespace fencepost::testing {
namespace {

constexpr std::size_t kMutators = 3;
constexpr unsigned kWorkers = 2;
constexpr int kRequestsPerRun = 80;

class StressedHeap final : public WatchedHeap {
 public:
  StressedHeap(const CollectorConfig& config, unsigned seed) : WatchedHeap(config), random_(seed) {}

  void mutate(std::size_t id, std::minstd_rand random) {
    Mutator mutator(safepoint);
    while (collector.cancellation() != Cancellation::kShutdown) {
      touch(words_[id]);
      const auto choice = random() % 256;
      if (choice == 0) {
        ask(Request::kAllocationFailure, reclaiming_steps_, kWaiterWoken);
      } else if (choice < 4) {
        collector.note_allocation(kRegionSize);
      } else if (choice < 64) {
        const Blocked blocked(mutator);
        std::this_thread::yield();
      }
      mutator.poll();
    }
  }

  // Ends by stopping the collector under the mutators, wherever it stands.
  void request(std::minstd_rand random) {
    for (int round = 0; round < kRequestsPerRun; ++round) {
      random() % 8 == 0 ? ask(Request::kFull, full_collections_, kRequestServed)
                        : ask(Request::kConcurrent, markings_, kRequestServed);
    }
    collector.stop();
  }

  void pause_from_outside() {
    while (collector.cancellation() != Cancellation::kShutdown) {
      safepoint.run([&](const AtSafepoint&) {
        verdict.require(!collector.own_pause(), kPauseExcludes, "another's safepoint is taken for the collector's");
        inspect();
      });
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

 private:
  // The counts are relaxed so that they order nothing, and hide no race.
  static std::uint64_t read(const std::atomic<std::uint64_t>& count) { return count.load(std::memory_order_relaxed); }
  static void bump(std::atomic<std::uint64_t>& count) { count.fetch_add(1, std::memory_order_relaxed); }

  void touch(std::uint64_t& word) {
    running_.fetch_add(1, std::memory_order_relaxed);
    word += pauses_ + collector.flags().bits;
    running_.fetch_sub(1, std::memory_order_relaxed);
  }

  void inspect() {
    verdict.require(read(running_) == 0, kPauseExcludes, "a thread runs during a pause");
    ++pauses_;
    words_.fill(0);
  }

  void ask(Request request, const std::atomic<std::uint64_t>& starts, std::string_view property) {
    const std::uint64_t before = read(starts);
    const bool stopped = collector.collect(request) == Outcome::kShutDown;
    verdict.require(stopped ? collector.cancellation() == Cancellation::kShutdown : read(starts) > before, property,
                    "a wait ended with no collection that began after it");
  }

  bool perform(Work work, Step& step) override {
    const Phase phase = step.timeline().current_phase();
    if (work == Work::kInitMark || work == Work::kFull) bump(markings_);
    if (work == Work::kFull) bump(full_collections_);
    if (phase == Phase::kDegenerated || phase == Phase::kFull) bump(reclaiming_steps_);
    if (step.at_safepoint() != nullptr) inspect();
    step.run_workers(Phase::kMarkObjects, [&](Worker& worker) {
      for (int round = 0; round < 8 && !worker.yield_and_check_cancelled(); ++round) {
        const NoSafepoint evacuating;
        touch(words_[kMutators + worker.id()]);
      }
    });
    if (work == Work::kInitMark) used = kCapacity - kRegionSize;
    if (work == Work::kReset && random_() % 4 != 0) used = kCapacity / 20;
    return random_() % 8 != 0;
  }

  bool chooses_regions() override { return true; }

  std::minstd_rand random_;
  std::array<std::uint64_t, kMutators + kWorkers> words_{};
  std::uint64_t pauses_ = 0;
  std::atomic<std::uint64_t> running_{0};
  std::atomic<std::uint64_t> markings_{0};
  std::atomic<std::uint64_t> full_collections_{0};
  std::atomic<std::uint64_t> reclaiming_steps_{0};
};

TEST(CollectorStress, KeepsEveryPropertyUnderInjectedAllocationFailures) {
  CollectorCounters total;
  const auto kinds = {&CollectorCounters::concurrent, &CollectorCounters::cancelled, &CollectorCounters::degenerated,
                      &CollectorCounters::full,       &CollectorCounters::upgraded,  &CollectorCounters::abbreviated,
                      &CollectorCounters::folded};
  const auto saw_every_kind = [&] { return std::ranges::all_of(kinds, [&](auto kind) { return total.*kind > 0; }); };
  // The scheduler decides which kinds occur, so a busy machine may need more runs than the first eight.
  unsigned run = 0;
  for (; run < 8 || (run < 200 && !saw_every_kind()); ++run) {
    StressedHeap heap({.heuristic = static_cast<Heuristic>(run % 4),
                       .update_refs = static_cast<UpdateRefs>(run % 3),
                       .workers = kWorkers},
                      run + 1);
    run_pinned(kMutators + 2, [&](std::size_t id) {
      const std::minstd_rand random(std::size_t{run} * 16 + id + 1);
      if (id < kMutators) heap.mutate(id, random);
      if (id == kMutators) heap.request(random);
      if (id > kMutators) heap.pause_from_outside();
    });
    const CollectorCounters counters = heap.collector.counters();
    heap.sink.check_against(counters);
    ASSERT_EQ(heap.verdict.violation(), "");
    for (const auto kind : kinds) total.*kind += counters.*kind;
  }
  EXPECT_TRUE(saw_every_kind());
  std::cout << "covered: " << kMutators << " mutators and " << kWorkers << " workers through " << total.concurrent
            << " concurrent (" << total.abbreviated << " abbreviations, " << total.folded << " folded), "
            << total.cancelled << " cancelled, " << total.degenerated << " degenerated and " << total.full << " full ("
            << total.upgraded << " upgraded) collections, and " << run << " shutdowns\n";
}

}  // namespace
}  // namespace fencepost::testing
