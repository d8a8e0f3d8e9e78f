// pause_excludes: the runtime's own pause stops a worker in the middle of concurrent marking, and is never taken for
// the collector's. Bounds: the real control thread as the only worker; one abbreviated cycle; one pause of the
// runtime's.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct WaitingHeap : testing::EmptyHeap {
  bool on(Work work, Step& step) override {
    if (work == Work::kMark) {
      step.run_workers(Phase::kMarkObjects, [&](Worker& worker) {
        while (!redefined) worker.yield_and_check_cancelled();
      });
    }
    return false;
  }
  bool redefined = false;  // Plain, so an overlap with the pause is a data race.
};

int main() {
  Safepoint safepoint;
  WaitingHeap heap;
  Collector collector(safepoint, heap);

  const Ticket ticket = collector.request(Request::kConcurrent);
  safepoint.run([&](const AtSafepoint&) {
    assert(!collector.own_pause());
    heap.redefined = true;
  });
  const Outcome outcome = collector.await(ticket);
  assert(outcome == Outcome::kCollected);
}
