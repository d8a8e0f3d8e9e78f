// A trim, which renames the buffers that it leaves, does not disturb threads that are filling and retiring theirs, and
// the list works afterwards.
// Bounds: three free buffers, and three later ones that a thread each is using; one trim that keeps one; then two
// threads allocate.
// Deep bounds: three free buffers, and four later ones that a thread each is using; one trim that keeps one; then three
// threads allocate.
#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kProducers = bound(3, 4);
constexpr std::size_t kAllocators = bound(2, 3);

int main() {
  fencepost::FreeList<int, 1> free;
  fencepost::RetireList<int, 1> retired;
  free.reserve(3 + kProducers);
  std::array<fencepost::BufferHandle<int, 1>, kProducers> in_use;
  for (auto& buffer : in_use) buffer = free.allocate();
  const auto produce = [&](std::size_t i) {
    in_use[i]->push(7);
    retired.retire(std::move(in_use[i]));
  };
  on_threads(kProducers, produce, [&] { assert(free.trim(1) == 2); });
  std::size_t sevens = 0;
  retired.take_all().for_each([&](int entry) { sevens += entry == 7 ? 1 : 0; });
  assert(sevens == kProducers);

  std::array<fencepost::BufferHandle<int, 1>, kAllocators> owned;
  on_threads(kAllocators, [&](std::size_t i) { owned[i] = free.allocate(); });
  for (const auto& buffer : owned) assert(std::ranges::count(owned, buffer) == 1);
  assert(free.buffer_count() == std::max(1 + kProducers, kAllocators));
}
