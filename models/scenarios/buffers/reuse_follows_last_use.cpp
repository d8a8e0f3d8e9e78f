// All that one owner did to a buffer happens before the next owner gets it, also when pops and pushes of other buffers
// come between, and the next owner gets it empty.
// Bounds: three buffers in use; two threads to write and release one; another releases, allocates and writes; one
// thread to allocate and write.
// Deep bounds: three buffers in use; two threads to write and release one; another releases, allocates and writes; two
// threads to allocate and write.
#include <algorithm>
#include <array>
#include <cassert>
#include <thread>
#include <utility>

#include <fencepost/buffers/free_list.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kReleasers = 2;
constexpr std::size_t kReusers = bound(1, 2);

using Handle = fencepost::BufferHandle<int, 1>;

int main() {
  fencepost::FreeList<int, 1> free;
  std::array<Handle, kReleasers + 1> used;
  std::array<Handle, kReusers + 1> reused;
  for (Handle& buffer : used) buffer = free.allocate();
  const auto use_and_release = [&](std::size_t i) { Handle(std::move(used[i]))->push(1); };
  const auto reuse = [&](std::size_t i) {
    reused[i] = free.allocate();
    assert(reused[i]->empty());
    reused[i]->push(2);
  };

  std::thread recycler([&] {
    use_and_release(kReleasers);
    reuse(kReusers);
  });
  on_threads(kReleasers, use_and_release, [&] { on_threads(kReusers, reuse); });
  recycler.join();
  for (const Handle& buffer : reused) assert(std::ranges::count(reused, buffer) == 1 && buffer->size() == 1);
}
