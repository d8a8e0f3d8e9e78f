// pause_excludes: a pause never overlaps a mutator that attaches, blocks, comes back or detaches.
// Bounds: one mutator that blocks once; three pauses.
// Deep bounds: one mutator that blocks once; five pauses.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

constexpr int kPauses = bound(3, 5);

int main() {
  fencepost::Safepoint safepoint;
  int stack = 0;  // Plain, so an overlap with a pause is a data race.

  std::thread thread([&] {
    fencepost::Mutator mutator(safepoint);
    ++stack;
    {
      const fencepost::Blocked blocked(mutator);
    }
    ++stack;
  });
  for (int pause = 0; pause < kPauses; ++pause) safepoint.run([&](const fencepost::AtSafepoint&) { stack += 10; });

  thread.join();
  assert(stack == 2 + 10 * kPauses);
}
