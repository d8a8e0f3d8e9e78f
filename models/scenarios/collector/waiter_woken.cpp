// waiter_woken and pause_excludes: a mutator whose allocation fails at any point of a cycle is woken after a pause that
// reclaims, and never runs during a pause.
// Bounds: the real control thread; one abbreviated cycle; one mutator that attaches and fails once.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct RootedHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    if (step.at_safepoint() != nullptr) root = work == Work::kFull ? 0 : root + 1;
    return false;
  }
  int root = 0;  // Plain, so a mutator that overlaps a pause races on it.
};

int main() {
  Safepoint safepoint;
  RootedHeap heap;
  Collector collector(safepoint, heap);
  collector.request(Request::kConcurrent);

  const Mutator mutator(safepoint);
  ++heap.root;
  // This heap frees nothing, so the degenerated collection is upgraded.
  const Outcome outcome = collector.collect(Request::kAllocationFailure);
  assert(outcome == Outcome::kFullyCollected && heap.root == 0);
}
