// Threads that race to make buffers each get their own, and exactly the requests past the limit are refused.
// Bounds: an empty list limited to three buffers, which fill two blocks of its table; two threads allocate twice.
#include <algorithm>
#include <array>
#include <cassert>
#include <new>
#include <thread>

#include <fencepost/buffers/free_list.hpp>

int main() {
  fencepost::FreeList<int, 1> free(3);
  std::array<fencepost::BufferHandle<int, 1>, 4> buffers;
  const auto allocate_two = [&](std::size_t first) {
    try {
      buffers[first] = free.allocate();
      buffers[first + 1] = free.allocate();
    } catch (const std::bad_alloc&) {
      assert(free.buffer_count() == 3);
    }
  };
  std::thread other(allocate_two, 0U);
  allocate_two(2);
  other.join();
  assert(std::ranges::count(buffers, true, [](const auto& buffer) { return buffer == nullptr; }) == 1);
  buffers = {};
  assert(free.trim() == 3);
}
