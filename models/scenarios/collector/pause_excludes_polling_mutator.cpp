// pause_excludes: a mutator that only polls is stopped by each pause, sees its work, and resumes.
// Bounds: one mutator; two pauses back to back, so the mutator may sleep through the gap between them.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

int main() {
  fencepost::Safepoint safepoint;
  int pauses = 0;

  fencepost::Mutator mutator(safepoint);
  std::thread coordinator([&] {
    for (int pause = 0; pause < 2; ++pause) safepoint.run([&](const fencepost::AtSafepoint&) { ++pauses; });
  });
  while (pauses != 2) mutator.poll();

  coordinator.join();
  assert(pauses == 2);
}
