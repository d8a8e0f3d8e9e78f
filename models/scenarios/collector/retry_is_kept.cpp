// full_only_when_full and pause_excludes: no collection takes away what a mutator's retry got before it has polled, and
// it does not run during the next pause. Bounds: the real control thread; one mutator that fails once; one more full
// collection, which the retry asks for.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct ForgetfulHeap : testing::EmptyHeap {
  bool on(Work, Step&) override {
    has_object = false;
    return true;
  }
  bool has_object = false;  // Plain, so a mutator that overlaps a pause races on it.
};

int main() {
  Safepoint safepoint;
  ForgetfulHeap heap;
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kPassive, .degenerate = false});

  const Mutator mutator(safepoint);
  const bool allocated = collector.collect_and_retry([&] {
    collector.request(Request::kFull);
    return heap.has_object = true;
  });
  assert(allocated && heap.has_object);
}
