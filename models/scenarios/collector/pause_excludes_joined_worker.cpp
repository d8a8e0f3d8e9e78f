// pause_excludes: a pause never overlaps a worker in the suspendible set, nor starts inside its NoSafepoint scope.
// Bounds: one worker that yields once and leaves once; one mutator; one pause.
// Deep bounds: one worker that yields once and leaves once; one mutator; two pauses.
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>
#include <fencepost/sync/suspendible_set.hpp>

#include "models/scenarios/bounds.hpp"

constexpr int kPauses = bound(1, 2);

int main() {
  fencepost::Safepoint safepoint;
  int copied = 0;
  bool evacuating = false;

  std::thread worker([&] {
    fencepost::SuspendibleJoiner joiner(safepoint);
    ++copied;
    joiner.yield();
    {
      const fencepost::SuspendibleLeaver leaver(joiner);
    }
    ++copied;
  });
  std::thread mutator_thread([&] {
    fencepost::Mutator mutator(safepoint);
    const fencepost::NoSafepoint scope;
    evacuating = true;
    mutator.poll();
    evacuating = false;
  });
  for (int pause = 0; pause < kPauses; ++pause) {
    safepoint.run([&](const fencepost::AtSafepoint&) {
      assert(!evacuating);
      copied += 10;
    });
  }

  worker.join();
  mutator_thread.join();
  assert(copied == 2 + 10 * kPauses);
}
