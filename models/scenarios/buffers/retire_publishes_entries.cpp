// Every retired entry is taken exactly once, and its taker sees it as it was written.
// Bounds: two threads retire one buffer each while a third takes twice.
#include <array>
#include <cassert>
#include <thread>
#include <utility>

#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

int main() {
  fencepost::FreeList<unsigned, 1> free;
  fencepost::RetireList<unsigned, 1> retired;
  std::array<int, 2> times_taken{};

  const auto produce = [&](fencepost::BufferHandle<unsigned, 1> buffer, unsigned entry) {
    buffer->push(entry);
    retired.retire(std::move(buffer));
  };
  // The chains are kept, so that the free list orders nothing.
  std::array<fencepost::BufferChain<unsigned, 1>, 3> chains;
  const auto consume = [&](fencepost::BufferChain<unsigned, 1>& chain) {
    chain = retired.take_all();
    chain.for_each([&](unsigned entry) { ++times_taken.at(entry); });
  };
  {
    const std::jthread first(produce, free.allocate(), 0U);
    const std::jthread second(produce, free.allocate(), 1U);
    consume(chains[0]);
    consume(chains[1]);
  }
  consume(chains[2]);
  assert(times_taken[0] == 1 && times_taken[1] == 1);
  assert(retired.empty());
}
