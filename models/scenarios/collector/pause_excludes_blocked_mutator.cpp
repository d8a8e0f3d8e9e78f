// pause_excludes: a pause never overlaps a mutator that attaches, blocks, comes back or detaches. It finds the
// blocked one, and only the pause is told that it is at a safepoint.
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
    fencepost::Mutator mutator(safepoint, &stack);
    ++stack;
    {
      const fencepost::Blocked blocked(mutator);
    }
    ++stack;
    assert(!safepoint.is_at_safepoint());
  });
  for (int pause = 0; pause < kPauses; ++pause) {
    safepoint.run([&](const fencepost::AtSafepoint& proof) {
      const auto& mutators = safepoint.mutators(proof);
      assert(stack % 10 == 1 ? mutators.size() == 1 && mutators.front().context == &stack : mutators.empty());
      assert(safepoint.is_at_safepoint());
      stack += 10;
    });
  }

  thread.join();
  assert(stack == 2 + 10 * kPauses);
}
