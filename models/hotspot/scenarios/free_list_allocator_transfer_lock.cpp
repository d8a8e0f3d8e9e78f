// Unit: FreeListAllocator
// Only with: share/gc/shared/freeListAllocator.hpp
// One transfer, even an empty one, is over before the next begins. Two threads each try two, and then release a block.
#include "free_list.hpp"

int main() {
  Blocks blocks(2);
  FreeListAllocator allocator("blocks", &blocks);
  const auto worker = [&] {
    return [&, block = allocate(allocator)] {
      allocator.try_transfer_pending();
      allocator.try_transfer_pending();
      release(allocator, block);
    };
  };
  fencepost::hotspot::in_parallel(worker(), worker());
}
