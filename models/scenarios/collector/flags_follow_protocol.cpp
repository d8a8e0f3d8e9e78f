// flags_follow_protocol: when update-refs is folded, evacuation ends outside a pause, and a barrier that sees it end
// also sees every copy. A mutator never sees the collector's pause mark, nor a pause as the current phase.
// Bounds: the real control thread; one cycle, started by the heuristic; one mutator that runs one barrier.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "tests/collector/empty_heap.hpp"

using namespace fencepost;

struct CopyingHeap : testing::EmptyHeap {
  bool on(Work work, Step&) override {
    if (work == Work::kEvacuate) copied = true;
    return true;
  }
  bool copied = false;
};

int main() {
  Safepoint safepoint;
  CopyingHeap heap;
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kAggressive, .update_refs = UpdateRefs::kFolded});
  collector.note_allocation(1);
  {
    const Mutator mutator(safepoint);
    const PhaseFlags flags = collector.flags();
    if (flags.forwarded() && !flags.evacuating()) assert(heap.copied);
    assert(!collector.own_pause());
    assert(kind_of(collector.timeline().current_phase()) != PhaseKind::kPause);
  }
  collector.await_idle();
  assert(collector.flags().bits == PhaseFlags::kForwarded);
}
