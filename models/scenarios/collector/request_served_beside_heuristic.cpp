// request_served: a request that arrives while the heuristic is deciding to do nothing is not lost.
// Bounds: the real control thread; one look by the static heuristic, which does not depend on the time; one request
// for a full collection.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

int main() {
  Safepoint safepoint;
  testing::EmptyHeap heap;
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kStatic});

  collector.note_allocation(testing::EmptyHeap::kCapacity);
  const Outcome outcome = collector.collect(Request::kFull);
  assert(outcome == Outcome::kFullyCollected);
  assert(collector.counters().started == 1);
}
