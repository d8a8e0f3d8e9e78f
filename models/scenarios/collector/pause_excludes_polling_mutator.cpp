// pause_excludes: a mutator that only polls is stopped by each pause, sees its work, and resumes.
// Bounds: one mutator; two pauses back to back, so the mutator may sleep through the gap between two.
// Deep bounds: one mutator; three pauses back to back, so the mutator may sleep through the gap between two.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

constexpr int kPauses = bound(2, 3);

int main() {
  fencepost::Safepoint safepoint;
  int pauses = 0;

  fencepost::Mutator mutator(safepoint);
  std::thread coordinator([&] {
    for (int pause = 0; pause < kPauses; ++pause) safepoint.run([&](const fencepost::AtSafepoint&) { ++pauses; });
  });
  while (pauses != kPauses) mutator.poll();

  coordinator.join();
  assert(pauses == kPauses);
}
