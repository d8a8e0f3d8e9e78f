// Threads that race to make buffers each get their own, and exactly the requests past the limit are refused.
// Bounds: an empty list limited to three buffers, which fill two blocks of its table; three threads share four
// requests.
// Deep bounds: an empty list limited to three buffers, which fill two blocks of its table; four threads share four
// requests.
#include <algorithm>
#include <array>
#include <cassert>
#include <new>

#include <fencepost/buffers/free_list.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kThreads = bound(3, 4);

int main() {
  fencepost::FreeList<int, 1> free(3);
  std::array<fencepost::BufferHandle<int, 1>, 4> buffers;
  on_threads(kThreads, [&](std::size_t first) {
    try {
      for (std::size_t i = first; i < buffers.size(); i += kThreads) buffers[i] = free.allocate();
    } catch (const std::bad_alloc&) {
      assert(free.buffer_count() == 3);
    }
  });
  assert(std::ranges::count(buffers, true, [](const auto& buffer) { return buffer == nullptr; }) == 1);
  buffers = {};
  assert(free.trim() == 3);
}
