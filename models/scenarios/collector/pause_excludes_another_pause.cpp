// pause_excludes: two running mutators that each ask for a pause get one each, in turn, and neither waits for itself.
// Bounds: two mutators; one pause each.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

int main() {
  fencepost::Safepoint safepoint;
  int pauses = 0;
  const auto redefine = [&] {
    const fencepost::Mutator mutator(safepoint);
    const int own = safepoint.run([&](const fencepost::AtSafepoint&) { return ++pauses; });
    assert(pauses >= own);
  };

  std::thread other(redefine);
  redefine();
  other.join();
  assert(pauses == 2);
}
