// However many workers reach an object, one wins its mark, and the end of the scope clears it, partial buffers
// included.
// Bounds: three workers share one stack and a compile task, which all hold the same two of three methods.
// Deep bounds: four workers share one stack and a compile task, which all hold the same two of three methods.
#include <array>
#include <cassert>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kWorkers = bound(3, 4);
constexpr std::size_t kStacks = 1;

struct Method : fencepost::OnStackMark {
  int wins = 0;  // Plain, so two winners would also be a data race.
};
using Marking = fencepost::OnStackMarking<Method, 2>;

int main() {
  std::array<Method, 3> methods;
  fencepost::FreeList<Method*, 2> free;
  const auto walk = [&](std::size_t, Marking::Marker& marker) {
    for (Method* method : {&methods[0], &methods[1]}) {
      if (marker.mark(*method)) ++method->wins;
    }
  };
  fencepost::Safepoint().run([&](const fencepost::AtSafepoint& proof) {
    Marking marking(proof, free, {.stacks = {kStacks, walk}, .compile_tasks = {1, walk}});
    on_threads(kWorkers, [&](std::size_t) { marking.work(); });
    assert(marking.in_use(methods[0]) && marking.in_use(methods[1]) && !marking.in_use(methods[2]));
  });
  assert(methods[0].wins == 1 && methods[1].wins == 1);
  for (const Method& method : methods) assert(!method.on_stack());
}
