// pause_excludes: mutators of two runtimes that each ask for a pause of the other's do not deadlock, and neither runs
// during its own runtime's. Bounds: two safepoints; one mutator and one pause of each.
#include <array>
#include <cassert>

#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

int main() {
  std::array<fencepost::Safepoint, 2> safepoints;
  std::array<int, 2> stacks{};  // Plain, so an overlap with a pause is a data race.

  on_threads(2, [&](std::size_t own) {
    const fencepost::Mutator mutator(safepoints[own]);
    safepoints[1 - own].run([&](const fencepost::AtSafepoint&) { stacks[1 - own] += 10; });
    ++stacks[own];
  });
  assert(stacks[0] == 11 && stacks[1] == 11);
}
