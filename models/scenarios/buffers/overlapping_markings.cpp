// When two markings reach one object, each either holds its mark to its own end or knows that it is incomplete.
// Bounds: three threads, each with a safepoint and a marking of its own; one object.
#include <cassert>
#include <stdexcept>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kMarkings = 3;

struct Method : fencepost::OnStackMark {};
using Marking = fencepost::OnStackMarking<Method, 1>;

int main() {
  Method method;
  fencepost::Safepoint safepoints[kMarkings];
  on_threads(kMarkings, [&](std::size_t own) {
    fencepost::FreeList<Method*, 1> free;
    safepoints[own].run([&](const fencepost::AtSafepoint& proof) {
      Marking marking(proof, free);
      try {
        Marking::Marker(marking).mark(method);
      } catch (const std::logic_error&) {
        assert(!marking.complete());
      }
      assert(marking.in_use(method));
    });
  });
  assert(!method.on_stack());
}
