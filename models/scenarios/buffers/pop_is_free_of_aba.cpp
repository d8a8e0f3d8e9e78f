// No buffer gets two owners, and none is lost, when pops overlap pops and a push of the buffer that they saw on top.
// Bounds: four free buffers; two threads allocate while another allocates twice and releases the first.
// Deep bounds: six free buffers; four threads allocate while another allocates twice and releases the first.
#include <algorithm>
#include <array>
#include <cassert>

#include <fencepost/buffers/free_list.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kPoppers = bound(2, 4);

int main() {
  fencepost::FreeList<int, 1> free;
  std::array<fencepost::BufferHandle<int, 1>, kPoppers + 2> owned;
  free.reserve(owned.size());
  const auto pop = [&](std::size_t owner) { owned[owner] = free.allocate(); };
  on_threads(kPoppers, pop, [&] {
    const auto released = free.allocate();
    pop(kPoppers);
  });
  pop(kPoppers + 1);
  for (const auto& buffer : owned) assert(std::ranges::count(owned, buffer) == 1);
  assert(free.buffer_count() == owned.size());
}
