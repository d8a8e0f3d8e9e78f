// How the pauses and the length of a cycle scale with the live set, and what a timed scope costs.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <stdexcept>
#include <vector>

#include "models/oracles/reference_heap/runtime.hpp"
#include "tests/support/pinned_threads.hpp"
#include "tests/support/ratios.hpp"

namespace {

using namespace fencepost;
using namespace reference_heap;

using Microseconds = std::chrono::duration<double, std::micro>;

// Keeps the times of normal cycles: those with all four pauses.
struct NormalCycles : EventSink {
  void cycle_started(const CycleEvent& event) noexcept override {
    testing::pin_this_thread(1);
    start = event.time;
    paused = {};
    normal = false;
  }
  void phase_ended(const PhaseEvent& event) noexcept override {
    if (kind_of(event.phase) == PhaseKind::kPause) paused += event.end - event.start;
    if (event.phase == Phase::kFinalUpdateRefs) normal = true;
  }
  void cycle_ended(const CycleEvent& event) noexcept override {
    if (normal) {
      pauses.push_back(Microseconds(paused).count());
      lengths.push_back(Microseconds(event.time - start).count());
    }
    running.store(false, std::memory_order_relaxed);
  }

  std::atomic<bool> running{false};
  TimePoint start;
  Duration paused{};
  bool normal = false;
  std::vector<double> pauses, lengths;
};

// Ends each concurrent step by reading so much other memory, which pushes the next pause's code and data out of the
// caches as a large live set does.
class CacheClearingHeap final : public RegionHeap {
 public:
  CacheClearingHeap(const HeapConfig& config, std::size_t megabytes)
      : RegionHeap(config), other_(megabytes << 20U, 1) {}

  void transitioned(const Transition& transition, PhaseFlags) noexcept override {
    if (is_pause(transition.from) || !is_pause(transition.to)) return;
    for (std::size_t line = 0; line < other_.size(); line += 64) benchmark::DoNotOptimize(other_[line] + 1);
  }

 private:
  const std::vector<char> other_;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Medians over the cycles of a run, in microseconds.
struct Scaling {
  double pauses = HUGE_VAL;        // Of one cycle together.
  double per_megabyte = HUGE_VAL;  // The cycle's length for each live megabyte.

  void keep_best(const Scaling& run) {
    pauses = std::min(pauses, run.pauses);
    per_megabyte = std::min(per_megabyte, run.per_megabyte);
  }
};

// A cache of 256-byte entries in a heap five times its size. One mutator replaces random entries without a break.
Scaling run_cache(std::size_t live_megabytes, std::size_t region_words, std::size_t other_megabytes = 0) {
  constexpr std::uint16_t kPage = 1024;
  constexpr std::size_t kCycles = 11;
  const std::size_t entries = (live_megabytes << 20U) / 256;
  const std::size_t regions = 5 * (live_megabytes << 20U) / sizeof(Word) / region_words;
  CacheClearingHeap heap({.space = {.regions = regions, .region_words = region_words}}, other_megabytes);
  NormalCycles cycles;
  Runtime runtime(heap, {.heuristic = Heuristic::kStatic, .update_refs = UpdateRefs::kEarly, .min_free_percent = 0},
                  &cycles);
  Thread thread(runtime);
  const Handle pages = thread.allocate(static_cast<std::uint16_t>(entries / kPage), 0);
  for (std::size_t page = 0; page < entries / kPage; ++page) thread.store(pages, page, thread.allocate(kPage, 0));
  const auto replace = [&](std::size_t key) {
    const Handle entry = thread.allocate(0, 30);
    thread.store(thread.load(pages, key / kPage), key % kPage, entry);
  };
  for (std::size_t key = 0; key < entries; ++key) replace(key);

  std::minstd_rand random(1);
  for (std::size_t cycle = 0; cycle < kCycles; ++cycle) {
    for (std::size_t i = 0; i < entries / 4; ++i) replace(random() % entries);
    cycles.running.store(true, std::memory_order_relaxed);
    const Ticket ticket = runtime.collector.request(Request::kConcurrent);
    // Nine reads to a write, so that the collector keeps up.
    for (std::size_t i = 0; cycles.running.load(std::memory_order_relaxed); ++i) {
      const std::size_t key = random() % entries;
      if (i % 10 == 0) replace(key);
      benchmark::DoNotOptimize(thread.read(thread.load(thread.load(pages, key / kPage), key % kPage), 0));
    }
    runtime.collector.await(ticket);
  }
  runtime.collector.stop();
  if (cycles.pauses.size() < kCycles / 2) throw std::runtime_error("most cycles degenerated or were abbreviated");
  return {median(cycles.pauses), median(cycles.lengths) / static_cast<double>(live_megabytes)};
}

double nanoseconds_of(auto operation) {
  constexpr std::size_t kRounds = 1'000'000;
  return testing::median_ns(kRounds, [&] {
    for (std::size_t i = 0; i < kRounds; ++i) operation();
  });
}

}  // namespace

int main() {
  testing::pin_this_thread(0);
  testing::RatioTable table("heap");

  // As in Shenandoah, regions grow with the heap: 320 of 128 KB, and 400 of 1 MB. With ten times the live set, a
  // pause that grew with it would give 0.1, and so would a quadratic cycle.
  // The sizes take turns, and each keeps its best run, because other work on the machine only ever adds time.
  Scaling small, small_and_cold, large;
  for (int round = 0; round < 4; ++round) {
    small.keep_best(run_cache(8, std::size_t{1} << 14U));
    small_and_cold.keep_best(run_cache(8, std::size_t{1} << 14U, 72));
    large.keep_best(run_cache(80, std::size_t{1} << 17U));
  }
  table.add("net pauses of a cycle, 80 MB live", "8 MB live", large.pauses, small.pauses, 0.8, "us");
  table.add("net pauses of a cycle, 80 MB live", "8 MB live, 72 MB read before each pause", large.pauses,
            small_and_cold.pauses, std::nullopt, "us");
  table.add("cycle time per live MB, 80 MB live", "8 MB live", large.per_megabyte, small.per_megabyte, 0.5, "us");

  Timeline timeline;
  benchmark::DoNotOptimize(&timeline);
  const double scope = nanoseconds_of([&] { const TimedPhase phase(timeline, Phase::kMarkObjects); });
  const double clock_reads = nanoseconds_of([] { benchmark::DoNotOptimize(Clock::now() - Clock::now()); });
  table.add("timed scope with no sink", "two clock reads", scope, clock_reads, 0.8);
  table.print();
}
