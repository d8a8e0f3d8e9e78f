// Unit: FreeListAllocator
// Only with: share/gc/shared/freeListAllocator.hpp
// A block does not come back while a pop may still expect it. Two free blocks; one allocation against two and a
// release.
#include <initializer_list>

#include "free_list.hpp"

int main() {
  Blocks blocks(0);
  FreeListAllocator allocator("blocks", &blocks);
  Block* held[] = {allocate(allocator), allocate(allocator)};
  for (Block* block : held) release(allocator, block);
  fencepost::hotspot::in_parallel(
      [&] {
        Block* first = allocate(allocator);
        held[0] = allocate(allocator);
        release(allocator, first);
      },
      [&] { held[1] = allocate(allocator); });
  Block* last = allocate(allocator);
  for (Block* block : {held[0], held[1], last}) release(allocator, block);
}
