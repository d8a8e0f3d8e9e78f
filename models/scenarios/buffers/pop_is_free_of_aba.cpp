// No buffer gets two owners, and none is lost, when a pop overlaps pops and a push of the buffer that it saw on top.
// Bounds: three free buffers; one thread allocates while another allocates twice and releases the first.
#include <cassert>
#include <thread>

#include <fencepost/buffers/free_list.hpp>

int main() {
  fencepost::FreeList<int, 1> free;
  free.reserve(3);
  fencepost::BufferHandle<int, 1> slow;
  fencepost::BufferHandle<int, 1> kept;
  {
    const std::jthread popper([&] { slow = free.allocate(); });
    const std::jthread churner([&] {
      const auto released = free.allocate();
      kept = free.allocate();
    });
  }
  const auto last = free.allocate();
  assert(slow != kept && last != slow && last != kept);
  assert(free.buffer_count() == 3);
}
