// However many workers reach an object, one wins its mark, and the end of the scope clears it, partial buffers
// included. Bounds: two workers share a stack and a compile task, which both hold the same two of three methods.
#include <array>
#include <cassert>
#include <thread>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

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
    Marking marking(proof, free, {.stacks = {1, walk}, .compile_tasks = {1, walk}});
    std::thread worker([&] { marking.work(); });
    marking.work();
    worker.join();
    assert(marking.in_use(methods[0]) && marking.in_use(methods[1]) && !marking.in_use(methods[2]));
  });
  assert(methods[0].wins == 1 && methods[1].wins == 1);
  for (const Method& method : methods) assert(!method.on_stack());
}
