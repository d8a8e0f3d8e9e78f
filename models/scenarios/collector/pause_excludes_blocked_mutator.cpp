// pause_excludes: a pause never overlaps a mutator that attaches, blocks, comes back or detaches.
// Bounds: two mutators, one of which blocks once; one pause.
#include <array>
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

int main() {
  fencepost::Safepoint safepoint;
  // Plain, so an overlap with the pause is a data race.
  std::array<int, 2> stacks{};

  std::thread blocks([&] {
    fencepost::Mutator mutator(safepoint);
    ++stacks[0];
    {
      const fencepost::Blocked blocked(mutator);
    }
    ++stacks[0];
  });
  std::thread passes_through([&] {
    const fencepost::Mutator mutator(safepoint);
    ++stacks[1];
  });
  safepoint.run([&](const fencepost::AtSafepoint&) {
    for (int& stack : stacks) stack += 10;
  });

  blocks.join();
  passes_through.join();
  assert(stacks[0] == 12 && stacks[1] == 11);
}
