// Threads that race to make buffers each get their own, and exactly those past the limit are refused.
// Bounds: an empty list limited to two buffers; three threads allocate once.
#include <algorithm>
#include <array>
#include <cassert>
#include <new>
#include <thread>

#include <fencepost/buffers/free_list.hpp>

int main() {
  fencepost::FreeList<int, 1> free(2);
  std::array<fencepost::BufferHandle<int, 1>, 3> buffers;
  const auto allocate = [&](std::size_t thread) {
    try {
      buffers[thread] = free.allocate();
    } catch (const std::bad_alloc&) {
      assert(free.buffer_count() == 2);
    }
  };
  {
    const std::jthread first(allocate, 0U);
    const std::jthread second(allocate, 1U);
    allocate(2);
  }
  assert(std::ranges::count(buffers, true, [](const auto& buffer) { return buffer == nullptr; }) == 1);
  buffers = {};
  assert(free.trim() == 2);
}
