// resumes_in_place: when the heap catches a worker's exception and returns early, marking is finished in a pause before
// final mark, whether or not shutdown comes. Bounds: the real control thread as the only worker; one cycle; one
// shutdown.
#include <cassert>
#include <new>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct OverflowingHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    if (work == Work::kFinalMark) assert(marked);
    if (work != Work::kMark) return false;
    try {
      step.run_workers(Phase::kMarkObjects, [&](Worker&) {
        if (step.at_safepoint() == nullptr) throw std::bad_alloc();
      });
      marked = true;
    } catch (const std::bad_alloc&) {
      assert(step.cancelled());
    }
    return true;
  }
  bool marked = false;
};

int main() {
  Safepoint safepoint;
  OverflowingHeap heap;
  Collector collector(safepoint, heap);
  collector.request(Request::kConcurrent);
  collector.stop();
  assert(collector.counters().marking.succeeded == 0);
}
