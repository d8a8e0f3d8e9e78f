// Every retired entry is taken exactly once, and its taker sees it as it was written.
// Bounds: three threads retire one buffer each while another takes twice.
// Deep bounds: four threads retire one buffer each while another takes twice.
#include <array>
#include <cassert>
#include <utility>

#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kProducers = bound(3, 4);
constexpr std::size_t kTakes = 2;

int main() {
  fencepost::FreeList<std::size_t, 1> free;
  fencepost::RetireList<std::size_t, 1> retired;
  std::array<int, kProducers> times_taken{};
  std::array<fencepost::BufferHandle<std::size_t, 1>, kProducers> buffers;
  for (auto& buffer : buffers) buffer = free.allocate();

  const auto produce = [&](std::size_t entry) {
    buffers[entry]->push(entry);
    retired.retire(std::move(buffers[entry]));
  };
  // The chains are kept, so that the free list orders nothing.
  std::array<fencepost::BufferChain<std::size_t, 1>, kTakes + 1> chains;
  const auto consume = [&](fencepost::BufferChain<std::size_t, 1>& chain) {
    chain = retired.take_all();
    chain.for_each([&](std::size_t entry) { ++times_taken.at(entry); });
  };
  on_threads(kProducers, produce, [&] {
    for (std::size_t take = 0; take < kTakes; ++take) consume(chains[take]);
  });
  consume(chains.back());
  for (const int times : times_taken) assert(times == 1);
  assert(retired.empty());
}
