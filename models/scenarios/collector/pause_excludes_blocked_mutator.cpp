// pause_excludes: a pause never overlaps a mutator that attaches, blocks, comes back or detaches.
// Bounds: one mutator that blocks once; one pause.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

int main() {
  fencepost::Safepoint safepoint;
  int stack = 0;  // Plain, so an overlap with the pause is a data race.

  std::thread thread([&] {
    fencepost::Mutator mutator(safepoint);
    ++stack;
    {
      const fencepost::Blocked blocked(mutator);
    }
    ++stack;
  });
  safepoint.run([&](const fencepost::AtSafepoint&) { stack += 10; });

  thread.join();
  assert(stack == 12);
}
