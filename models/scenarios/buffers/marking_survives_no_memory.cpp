// When a worker can get no buffer, nothing on a stack is taken for unused, and still no mark outlives the scope.
// Bounds: two workers, two stacks of one method each, and room for one buffer of two entries.
#include <array>
#include <cassert>
#include <new>
#include <thread>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

struct Method : fencepost::OnStackMark {};
using Marking = fencepost::OnStackMarking<Method, 2>;

int main() {
  std::array<Method, 2> methods;
  fencepost::FreeList<Method*, 2> free(1);
  const auto walk = [&](std::size_t stack, Marking::Marker& marker) { marker.mark(methods[stack]); };
  fencepost::Safepoint().run([&](const fencepost::AtSafepoint& proof) {
    Marking marking(proof, free, {.stacks = {2, walk}});
    std::array<bool, 2> refused{};
    const auto work = [&](std::size_t worker) {
      try {
        marking.work();
      } catch (const std::bad_alloc&) {
        refused[worker] = true;
      }
    };
    std::thread other(work, 0U);
    work(1);
    other.join();
    assert(marking.complete() == !(refused[0] || refused[1]));
    assert(marking.in_use(methods[0]) && marking.in_use(methods[1]));
  });
  assert(!methods[0].on_stack() && !methods[1].on_stack());
}
