// request_served: whichever way the adaptive heuristic decides from the times that it has measured, no request is lost.
// Bounds: the real control thread; one requested cycle to measure, one look by the heuristic at any allocation rate and
// cycle time, and one request for a full collection.
#include <cassert>
#include <cstdio>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

int main() {
  Safepoint safepoint;
  testing::EmptyHeap heap;
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kAdaptive});

  collector.collect(Request::kConcurrent);
  collector.note_allocation(testing::EmptyHeap::kCapacity);
  const Outcome outcome = collector.collect(Request::kFull);
  assert(outcome == Outcome::kFullyCollected);
  const CollectorCounters counters = collector.counters();
  assert(counters.full == 1 && counters.started <= 3);
  std::puts(counters.started == 3 ? "the heuristic started a cycle" : "the heuristic started none");
}
