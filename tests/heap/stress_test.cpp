// Mutators, workers and the control thread run freely on a small heap, with allocation failures injected. Each mutator
// checks its own graph against a shadow, and all of them race on one shared table.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <fencepost/timing.hpp>

#include "models/oracles/heap/player.hpp"
#include "tests/support/pinned_threads.hpp"

namespace reference_heap {
namespace {

using fencepost::Clock;
using fencepost::Request;
using namespace std::chrono_literals;

constexpr std::size_t kMutators = 3, kMovesInARound = 3000;
constexpr std::uint16_t kCells = 16, kFields = CheckedHeap::kUnshadowedFields;
constexpr std::size_t kTableStatic = kMutators;

bool one_in(unsigned odds) {
  static std::atomic<unsigned> seeds{1};
  thread_local std::mt19937 random(seeds.fetch_add(1, std::memory_order_relaxed));
  return random() % odds == 0;
}

// A heap that lasts for many rounds, in each of which new mutators attach, play and detach.
class Arena {
 public:
  Arena(const fencepost::CollectorConfig& config, Coverage& coverage, fencepost::EventSink* sink)
      : heap_({.space = {.regions = 48, .region_words = 128, .lab_words = 32, .refuse = refuse},
               .mark_stride = 8,
               .parallel_references = 4,
               .checkpoint = [this] { disturb(); }},
              kMutators, coverage, /*unshadowed_words=*/400),
        runtime_(heap_, config, sink) {
    Thread thread(runtime_);
    const Handle table = thread.allocate(kCells, 0);
    thread.store_static(kTableStatic, table);
    shared_method_ = thread.define_class(table, 1)[0];
    for (std::size_t cell = 0; cell < kCells; ++cell) thread.store(table, cell, thread.allocate(kFields, kMutators));
  }

  void round(unsigned seed) {
    std::vector<std::future<void>> mutators;
    mutators.reserve(kMutators);
    for (unsigned index = 0; index < kMutators; ++index) {
      mutators.push_back(std::async(std::launch::async, [=, this] { play(index, seed * kMutators + index); }));
    }
    for (std::future<void>& mutator : mutators) {
      // This thread is not attached, so it also asks during pauses.
      while (mutator.wait_for(1ms) != std::future_status::ready) EXPECT_LE(heap_.usage().used, heap_.usage().capacity);
      mutator.get();
    }
  }

  void expect_all_reclaimed() {
    Thread(runtime_).store_static(kTableStatic, {});
    runtime_.collector.collect(Request::kConcurrent);
    EXPECT_EQ(heap_.usage().used, 0U);
    EXPECT_EQ(heap_.classes().resolve(shared_method_), nullptr);
  }

 private:
  static bool refuse(Purpose purpose) { return one_in(purpose == Purpose::kMutator ? 2000 : 200); }

  void disturb() {
    const fencepost::PhaseFlags flags = runtime_.collector.flags();
    if (one_in(flags.updating_refs() ? 200 : 1500)) runtime_.collector.request(Request::kAllocationFailure);
    // A phase on so small a heap would often end before any mutator had moved.
    if (one_in(flags.marking() ? 1 : 16)) std::this_thread::sleep_for(100us);
  }

  void play(std::size_t index, std::size_t seed) {
    fencepost::testing::pin_this_thread(index);
    std::mt19937 random(seed);
    Player player(runtime_, heap_, index);
    for (std::size_t move = 0; move < kMovesInARound; ++move) {
      player.move(Choices(static_cast<std::uint32_t>(random())));
      share(player.thread, index, random() % kCells, random() % kCells);
      if (one_in(100)) player.verify();
      if (one_in(300)) runtime_.collector.request(one_in(20) ? Request::kFull : Request::kConcurrent);
      if (one_in(500)) runtime_.safepoint.run([](const fencepost::AtSafepoint&) {});
      if (one_in(10'000)) player.exhaust();
    }
    player.verify();
    player.drop_everything();
  }

  // Only this mutator writes its word of a cell, so it knows what that must hold. All store to the cell's field.
  void share(Thread& thread, std::size_t index, std::size_t here, std::size_t there) try {
    const Handle table = thread.load_static(kTableStatic);
    const Handle cell = thread.load(table, here);
    Word& writes = writes_[index][here];
    require(thread.read(cell, index) == writes, "a write to a shared object was lost");
    thread.write(cell, index, ++writes);

    Handle leaf = thread.load(thread.load(table, there), 0);
    require(!leaf || thread.read(leaf, 0) == ~thread.read(leaf, 1), "a shared object is damaged");
    if (!leaf || one_in(4)) {
      leaf = thread.allocate(kFields, 2);
      thread.write(leaf, 0, writes);
      thread.write(leaf, 1, ~writes);
    }
    const Handle frame = thread.enter(shared_method_);
    require(thread.same(frame, table), "a live class was unloaded");
    thread.store(cell, 0, leaf);
    if (one_in(50)) heap_.classes().redefine(shared_method_);
  } catch (const OutOfMemory&) {
    heap_.coverage.add(Coverage::kOutOfMemory);
  }

  CheckedHeap heap_;
  Runtime runtime_;
  MethodId shared_method_{};
  std::array<std::array<Word, kCells>, kMutators> writes_{};
};

class Arenas {
 public:
  // Goes on for `duration`, and then for up to five minutes until every kind of collection has happened.
  void run(Clock::duration duration) {
    const auto end = Clock::now() + duration;
    do {
      for (Arena& arena : arenas_) arena.round(++rounds_);
    } while (Clock::now() < end + (coverage_.complete() ? 0min : 5min));
  }

  // The log's histograms are bounded, but fill for a long time.
  void stop_logging() { log_.close(); }

  void finish() {
    for (Arena& arena : arenas_) arena.expect_all_reclaimed();
    std::cout << "covered: " << rounds_ * kMutators * kMovesInARound << " moves by " << kMutators
              << " mutators: " << coverage_.text() << '\n';
    EXPECT_TRUE(coverage_.complete());
    EXPECT_FALSE(log_.error() || recording_.error());
  }

 private:
  using Heuristic = fencepost::Heuristic;
  using UpdateRefs = fencepost::UpdateRefs;

  Coverage coverage_;
  unsigned rounds_ = 0;
  fencepost::LogSink log_{"/dev/null", fencepost::LogLevel::kDebug};
  fencepost::JfrSink recording_{"/dev/null"};
  fencepost::TeeSink sinks_{&log_, &recording_};
  std::array<Arena, 4> arenas_{
      Arena({.update_refs = UpdateRefs::kEarly, .workers = 2, .immediate_garbage_percent = 90}, coverage_, &sinks_),
      Arena({.update_refs = UpdateRefs::kFolded, .workers = 3, .degenerate = false}, coverage_, nullptr),
      Arena(
          {.heuristic = Heuristic::kAggressive, .workers = 3, .phase_workers = {.mark = 2, .final_mark = 2, .full = 1}},
          coverage_, nullptr),
      Arena({.heuristic = Heuristic::kPassive, .workers = 2}, coverage_, nullptr)};
};

TEST(HeapStress, NothingIsLostInAnyKindOfCollection) {
  Arenas arenas;
  arenas.run(3s);
  arenas.finish();
}

double resident_megabytes() {
  double size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

// The deep test. It runs for FENCEPOST_SOAK_SECONDS, of which the first third is for caches to fill.
TEST(HeapStress, DISABLED_MemoryStaysFlat) {
  const char* const setting = std::getenv("FENCEPOST_SOAK_SECONDS");
  const std::chrono::seconds duration(setting != nullptr ? std::atoi(setting) : 120);
  ASSERT_GT(duration.count(), 0) << "FENCEPOST_SOAK_SECONDS must be a positive number";
  Arenas arenas;
  arenas.stop_logging();
  arenas.run(duration / 3);
  const double warm = resident_megabytes();
  arenas.run(duration - duration / 3);
  const double last = resident_megabytes();
  arenas.finish();
  std::cout << "covered: " << duration.count() << " s; resident " << warm << " MB, then " << last << " MB\n";
  EXPECT_GT(warm, 0);
  EXPECT_LT(last, warm * 1.1);
}

}  // namespace
}  // namespace reference_heap
