// shutdown_finishes and cancellation_kept: shutdown may land at any point of a cycle that an allocation failure
// cancels, and the cycle never goes on concurrently. Bounds: the real control thread; one cycle, cancelled during
// marking; one shutdown.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct FailingHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    if (step.at_safepoint() == nullptr) {
      assert(work == Work::kMark);
      collector.request(Request::kAllocationFailure);
      assert(step.cancelled());
    }
    return false;
  }
  Safepoint safepoint;
  Collector collector{safepoint, *this};
};

int main() {
  FailingHeap heap;
  heap.collector.request(Request::kConcurrent);
  heap.collector.stop();

  assert(heap.collector.cancellation() == Cancellation::kShutdown);
  const CollectorCounters counters = heap.collector.counters();
  assert(counters.started == counters.ended && counters.marking.succeeded == 0);
}
