// flags_follow_protocol: a barrier that sees evacuation end also sees every copy, even when update-refs is folded and
// it ends outside a pause. A mutator never sees the collector's pause mark, nor a pause as the current phase.
// Bounds: the real control thread; one cycle with folded update-refs, started by the heuristic; one mutator that runs
// one barrier.
// Deep bounds: the real control thread; one whole cycle of four pauses, started by the heuristic; one mutator that runs
// one barrier.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"
#include "models/scenarios/bounds.hpp"

using namespace fencepost;

constexpr UpdateRefs kUpdateRefs = bound(UpdateRefs::kFolded, UpdateRefs::kEarly);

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
  Collector collector(safepoint, heap, {.heuristic = Heuristic::kAggressive, .update_refs = kUpdateRefs});
  collector.note_allocation(1);
  {
    const Mutator mutator(safepoint);
    const PhaseFlags flags = collector.flags();
    if (flags.forwarded() && !flags.evacuating()) assert(heap.copied);
    assert(!collector.own_pause());
    assert(kind_of(collector.timeline().current_phase()) != PhaseKind::kPause);
  }
  collector.await_idle();
  assert(collector.flags().bits == (kUpdateRefs == UpdateRefs::kFolded ? PhaseFlags::kForwarded : 0));
}
