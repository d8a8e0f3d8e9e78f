// pause_excludes: a pause waits for the last of several mutators, and sees the work of all.
// Bounds: two mutators that attach and detach; one pause.
#include <array>
#include <cassert>
#include <thread>

#include <fencepost/sync/safepoint.hpp>

int main() {
  fencepost::Safepoint safepoint;
  std::array<int, 2> stacks{};  // Plain, so an overlap with the pause is a data race.
  const auto mutate = [&](int* stack) {
    const fencepost::Mutator mutator(safepoint);
    ++*stack;
  };

  std::thread first(mutate, &stacks.front());
  std::thread second(mutate, &stacks.back());
  safepoint.run([&](const fencepost::AtSafepoint&) {
    for (int& stack : stacks) stack += 10;
  });

  first.join();
  second.join();
  assert(stacks[0] == 11 && stacks[1] == 11);
}
