// full_only_when_full: on a heap with room for one object and nothing live, each of two threads that fail together gets
// its object. Bounds: the real control thread; full collections; two unattached threads, which fail once each.
#include <cassert>
#include <utility>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"
#include "models/scenarios/bounds.hpp"

using namespace fencepost;

struct OneObjectHeap : testing::EmptyHeap {
  bool on(Work, Step&) override { return has_room = true; }
  bool has_room = false;
};

int main() {
  Safepoint safepoint;
  OneObjectHeap heap;
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kPassive, .degenerate = false});

  const auto allocate = [&] {
    const bool allocated = collector.collect_and_retry([&] { return std::exchange(heap.has_room, false); });
    assert(allocated);
  };
  on_threads(1, [&](std::size_t) { allocate(); }, allocate);
}
