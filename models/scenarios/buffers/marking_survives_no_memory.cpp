// When a worker can get no buffer, nothing on a stack is taken for unused, and still no mark outlives the scope.
// Bounds: three workers, three stacks of one method each, and room for one buffer of two entries.
// Deep bounds: four workers, three stacks of one method each, and room for one buffer of two entries.
#include <algorithm>
#include <array>
#include <cassert>
#include <new>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kWorkers = bound(3, 4);
constexpr std::size_t kStacks = 3;

struct Method : fencepost::OnStackMark {};
using Marking = fencepost::OnStackMarking<Method, 2>;

int main() {
  std::array<Method, kStacks> methods;
  fencepost::FreeList<Method*, 2> free(1);
  const auto walk = [&](std::size_t stack, Marking::Marker& marker) { marker.mark(methods[stack]); };
  fencepost::Safepoint().run([&](const fencepost::AtSafepoint& proof) {
    Marking marking(proof, free, {.stacks = {kStacks, walk}});
    std::array<bool, kWorkers> refused{};
    on_threads(kWorkers, [&](std::size_t worker) {
      try {
        marking.work();
      } catch (const std::bad_alloc&) {
        refused[worker] = true;
      }
    });
    assert(marking.complete() == (std::ranges::count(refused, true) == 0));
    for (const Method& method : methods) assert(marking.in_use(method));
  });
  for (const Method& method : methods) assert(!method.on_stack());
}
