// pause_excludes: the heap is told of no transition, a collection's first and shutdown included, during the runtime's
// own pause. Bounds: the real control thread; one full collection; one pause of the runtime's; one shutdown.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct CountingHeap : testing::EmptyHeap {
  void transitioned(const Transition&, PhaseFlags) noexcept override { ++calls; }
  int calls = 0;  // Plain, so an overlap with the pause is a data race.
};

int main() {
  Safepoint safepoint;
  CountingHeap heap;
  Collector collector(safepoint, heap);

  collector.request(Request::kFull);
  collector.request_stop();
  const int seen = safepoint.run([&](const AtSafepoint&) { return heap.calls; });
  collector.stop();
  assert(seen <= heap.calls && heap.calls > 0);
}
