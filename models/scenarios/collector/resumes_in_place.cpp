// resumes_in_place and waiter_woken: wherever a mutator's allocation failure lands in a cycle, the mutator is woken
// after a pause that takes up the cycle where it stood, and never runs during one. Bounds: the real control thread; one
// mutator that fails once; one requested cycle with early update-refs.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "tests/collector/empty_heap.hpp"

using namespace fencepost;

struct OrderedHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    const bool paused = step.at_safepoint() != nullptr;
    const bool resumes = paused && work == concurrent_work;
    const bool follows = last >= Work::kReset ? work == Work::kInitMark : int(work) == int(last) + 1;
    assert(resumes || follows || (work == Work::kFull && last == Work::kReset));
    last = work;
    concurrent_work = paused ? Work::kNone : work;
    if (paused) ++root;
    if (work == Work::kFull) reclaimed = true;
    return true;
  }
  Work last = Work::kReset;
  Work concurrent_work = Work::kNone;
  int root = 0;  // Plain, like the next: a mutator that overlaps a pause races on it.
  bool reclaimed = false;
};

int main() {
  Safepoint safepoint;
  OrderedHeap heap;
  Collector collector(safepoint, heap);
  collector.request(Request::kConcurrent);

  const Mutator mutator(safepoint);
  ++heap.root;
  // This heap frees nothing, so the degenerated collection is upgraded.
  const Outcome outcome = collector.collect(Request::kAllocationFailure);
  assert(outcome == Outcome::kFullyCollected && heap.reclaimed);
  assert(collector.flags().bits == 0);
  ++heap.root;
}
