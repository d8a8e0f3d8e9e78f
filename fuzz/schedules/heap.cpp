// The whole collector, with two to four workers, on a heap of eight regions that two to four mutators share.
// Property: nothing reachable is lost, no write is undone, and all garbage is reclaimed.
#include <cassert>

#include "fuzz/schedules/moves.hpp"
#include "models/oracles/reference_heap/runtime.hpp"

using namespace reference_heap;
using fencepost::Request;
using fencepost::testing::Moves;

constexpr std::size_t kMostMutators = 4;
constexpr Word kRounds = 3;
constexpr Word kLeafValue = 42;

Handle make_leaf(Thread& thread, std::size_t words) {
  Handle leaf = thread.allocate(0, static_cast<std::uint16_t>(words));
  thread.write(leaf, 0, kLeafValue);
  return leaf;
}

// A region keeps its contents when it is freed, so the value alone would not show that a leaf was lost.
void check_leaf(Runtime& runtime, Thread& thread, const Handle& leaf) {
  if (!leaf) return;
  assert(runtime.heap.space().region_of(leaf.slot().load(std::memory_order_relaxed)).in_use);
  assert(thread.read(leaf, 0) == kLeafValue);
}

// Counts in its own word of the shared cell, and replaces the cell's leaf. A request lands wherever the cycle stands.
void mutate(Runtime& runtime, std::size_t index, Moves moves) {
  constexpr std::size_t kRequests = 3;
  Thread thread(runtime);
  Handle taken;  // A leaf that has left the cell, so that marking must find it by way of the store's barrier.
  for (Word round = 0; round < kRounds; ++round) {
    // Half of the rounds ask for nothing, and most others for a concurrent cycle.
    if (const std::size_t wish = moves.below(12); wish < 6) {
      runtime.collector.request(wish < kRequests ? static_cast<Request>(wish) : Request::kConcurrent);
    }
    const Handle cell = thread.load_static(0);
    const Handle weak = thread.make_reference(Kind::kWeak, thread.load(cell, 0));
    const Handle leaf = make_leaf(thread, moves.between(1, 16));
    if (moves.below(2) == 0) taken = thread.load(cell, 0);
    thread.store(cell, 0, leaf);
    thread.poll();
    check_leaf(runtime, thread, taken);
    check_leaf(runtime, thread, thread.referent(weak));
    assert(thread.read(cell, index) == round);
    thread.write(cell, index, round + 1);
  }
  if (moves.below(2) == 0) runtime.collector.await_idle();
  check_leaf(runtime, thread, taken);
}

int main() {
  using fencepost::Heuristic;
  using fencepost::UpdateRefs;
  Moves settings(0);
  const std::size_t mutators = settings.between(2, kMostMutators);
  RegionHeap heap({.space = {.regions = 8, .region_words = 64, .lab_words = 16, .reserve_percent = 20},
                   .statics = 1,
                   .mark_stride = 1,
                   .parallel_references = 1});
  Runtime runtime(heap, {.heuristic = settings.below(4) == 3 ? Heuristic::kAggressive : Heuristic::kStatic,
                         .update_refs = settings.below(2) == 0 ? UpdateRefs::kEarly : UpdateRefs::kFolded,
                         .workers = static_cast<unsigned>(settings.between(2, 4)),
                         .degenerate = settings.below(4) != 3,
                         .region_garbage_percent = 0,
                         .immediate_garbage_percent = 100});
  {
    Thread thread(runtime);
    const Handle cell = thread.allocate(1, kMostMutators);
    thread.store(cell, 0, make_leaf(thread, 1));
    thread.store_static(0, cell);
  }

  fencepost::testing::play_together(mutators, [&](std::size_t index, Moves moves) { mutate(runtime, index, moves); });

  Thread thread(runtime);
  runtime.collector.collect(Request::kConcurrent);
  for (std::size_t index = 0; index < mutators; ++index) assert(thread.read(thread.load_static(0), index) == kRounds);
  assert(thread.read(thread.load(thread.load_static(0), 0), 0) == kLeafValue);
  thread.store_static(0, {});
  runtime.collector.collect(Request::kConcurrent);
  assert(heap.usage().used == 0);
}
