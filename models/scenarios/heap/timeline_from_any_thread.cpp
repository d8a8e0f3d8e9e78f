// Property: any thread may ask for the current phase and id while phases open and close, and never sees the id go back.
// Bounds: three collections of one pause with a sub-phase; two readers.
#include <cassert>

#include <fencepost/timing/timed_phase.hpp>

#include "models/scenarios/bounds.hpp"

using namespace fencepost;

constexpr std::size_t kReaders = 2;
constexpr GcId kCollections = 3;

int main() {
  Timeline timeline;

  const auto read = [&](std::size_t) {
    const GcId first = timeline.gc_id();
    const Phase phase = timeline.current_phase();
    assert(phase == Phase::kNone || phase == Phase::kFull || phase == Phase::kCompact);
    assert(timeline.gc_id() >= first);
  };
  on_threads(kReaders, read, [&] {
    for (GcId id = 1; id <= kCollections; ++id) {
      timeline.set_gc_id(id);
      const TimedPhase pause(timeline, Phase::kFull);
      TimedPhase(timeline, Phase::kCompact).finish();
      assert(timeline.current_phase() == Phase::kFull);
    }
  });

  assert(timeline.current_phase() == Phase::kNone);
}
