// resumes_in_place: wherever an allocation failure lands in a cycle, a pause takes the cycle up where it stood.
// Bounds: the real control thread; one cycle with early update-refs; one failure, from an unattached thread.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct OrderedHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    const bool paused = step.at_safepoint() != nullptr;
    const bool resumes = paused && work == concurrent_work;
    const bool follows = last >= Work::kReset ? work == Work::kInitMark : int(work) == int(last) + 1;
    assert(resumes || follows || (work == Work::kFull && last == Work::kReset));
    last = work;
    concurrent_work = paused ? Work::kNone : work;
    return true;
  }
  Work last = Work::kReset;
  Work concurrent_work = Work::kNone;
};

int main() {
  Safepoint safepoint;
  OrderedHeap heap;
  Collector collector(safepoint, heap);
  collector.request(Request::kConcurrent);

  // This heap frees nothing, so the degenerated collection is upgraded.
  const Outcome outcome = collector.collect(Request::kAllocationFailure);
  assert(outcome == Outcome::kFullyCollected && heap.last == Work::kFull);
  assert(collector.flags().bits == 0);
}
