// Nobody is refused a buffer while one is free, though they lie in one batch that others are taking from.
// Bounds: a batch of four, and a limit of four; three threads allocate one each; then a cache takes the last.
// Deep bounds: a batch of six, and a limit of six; five threads allocate one each; then a cache takes the last.
#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include <fencepost/buffers/buffer_cache.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kTakers = bound(3, 5);

int main() {
  std::array<fencepost::BufferHandle<int, 1>, kTakers + 1> owned;
  fencepost::FreeList<int, 1> free(owned.size());
  fencepost::BufferCache cache(free);
  for (auto& buffer : owned) buffer = cache.allocate();
  for (auto& buffer : owned) cache.release(std::move(buffer));
  cache.flush();

  on_threads(kTakers, [&](std::size_t taker) { owned[taker] = free.allocate(); });  // A refusal is a crash.
  owned.back() = cache.allocate();
  for (const auto& buffer : owned) assert(std::ranges::count(owned, buffer) == 1);
  owned = {};
}
