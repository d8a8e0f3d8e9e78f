// A cache that takes a batch and threads that take single buffers from it never share one, and lose none.
// Bounds: a batch of three on top of one more buffer; two threads allocate once, and one of them releases; a cache
// allocates once.
#include <array>
#include <cassert>
#include <utility>

#include <fencepost/buffers/buffer_cache.hpp>

#include "models/scenarios/bounds.hpp"

int main() {
  fencepost::FreeList<int, 1> free;
  fencepost::BufferCache cache(free);
  std::array<fencepost::BufferHandle<int, 1>, 3> owned;
  for (auto& buffer : owned) buffer = cache.allocate();
  free.reserve(owned.size() + 1);
  for (auto& buffer : owned) cache.release(std::move(buffer));
  cache.flush();

  const auto take = [&](std::size_t taker) {
    owned[taker] = free.allocate();
    owned[taker]->push(1);  // Plain, so two owners would be a data race.
    if (taker == 0) owned[taker].reset();
  };
  on_threads(2, take, [&] {
    owned.back() = cache.allocate();
    owned.back()->push(1);
  });

  owned = {};
  cache.flush();
  const std::size_t made = free.buffer_count();
  assert(free.trim() == made);
}
