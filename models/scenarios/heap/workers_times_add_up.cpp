// Property: workers that time themselves and count cleared references at once neither race nor lose a count.
// Bounds: seven workers, one sub-phase, after a reset.
// Deep bounds: nine workers, one sub-phase, after a reset.
#include <cassert>

#include <fencepost/timing/reference_times.hpp>

#include "models/scenarios/bounds.hpp"

using namespace fencepost;

constexpr unsigned kWorkers = bound(7, 9);

int main() {
  ReferenceTimes times(kWorkers);
  times.add_cleared(ReferenceKind::kWeak, 100);
  times.reset(true);

  on_threads(kWorkers, [&](std::size_t worker) {
    const Stopwatch tracker = times.time_worker(ReferenceSubPhase::kNotifyWeak, static_cast<unsigned>(worker));
    times.add_cleared(ReferenceKind::kWeak, worker + 1);
  });

  assert(times.cleared(ReferenceKind::kWeak) == kWorkers * (kWorkers + 1) / 2);
  assert(times.workers(ReferenceSubPhase::kNotifyWeak).workers == kWorkers);
}
