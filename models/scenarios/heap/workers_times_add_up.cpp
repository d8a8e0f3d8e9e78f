// Property: workers that time themselves and count cleared references at once neither race nor lose a count.
// Bounds: two workers, one sub-phase, after a reset.
#include <cassert>
#include <thread>

#include <fencepost/timing/reference_times.hpp>

using namespace fencepost;

int main() {
  ReferenceTimes times(2);
  times.add_cleared(ReferenceKind::kWeak, 100);
  times.reset(true);

  const auto work = [&](unsigned worker) {
    const Stopwatch tracker = times.time_worker(ReferenceSubPhase::kNotifyWeak, worker);
    times.add_cleared(ReferenceKind::kWeak, worker + 1);
  };
  std::thread other(work, 1);
  work(0);
  other.join();

  assert(times.cleared(ReferenceKind::kWeak) == 3);
  assert(times.workers(ReferenceSubPhase::kNotifyWeak).workers == 2);
}
