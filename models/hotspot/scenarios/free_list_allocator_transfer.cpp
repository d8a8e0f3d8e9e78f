// Unit: FreeListAllocator
// Only with: share/gc/shared/freeListAllocator.hpp
// A transfer loses no pending block. Two releases, each of which tries to transfer; then one thread allocates.
#include "free_list.hpp"

int main() {
  Blocks blocks(0);
  FreeListAllocator allocator("blocks", &blocks);
  Block* held[] = {allocate(allocator), allocate(allocator)};
  fencepost::hotspot::in_parallel([&] { release(allocator, held[0]); },
                                  [&] {
                                    release(allocator, held[1]);
                                    held[1] = allocate(allocator);
                                  });
  guarantee(allocator.free_count() + allocator.pending_count() >= 1, "a released block is counted");
  release(allocator, held[1]);
}
