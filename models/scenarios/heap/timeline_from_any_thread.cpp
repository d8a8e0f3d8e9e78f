// Property: any thread may ask for the current phase and id while phases open and close, and never sees the id go back.
// Bounds: one pause with a sub-phase; one reader.
#include <cassert>
#include <thread>

#include <fencepost/timing/timed_phase.hpp>

using namespace fencepost;

int main() {
  Timeline timeline;

  std::thread reader([&] {
    const GcId first = timeline.gc_id();
    const Phase phase = timeline.current_phase();
    assert(phase == Phase::kNone || phase == Phase::kFull || phase == Phase::kCompact);
    assert(timeline.gc_id() >= first);
  });
  timeline.set_gc_id(1);
  {
    const TimedPhase pause(timeline, Phase::kFull);
    TimedPhase(timeline, Phase::kCompact).finish();
    assert(timeline.current_phase() == Phase::kFull);
  }
  reader.join();

  assert(timeline.current_phase() == Phase::kNone);
}
