// All that one owner did to a buffer happens before the next owner gets it, and the next owner gets it empty.
// Bounds: two free buffers; three threads each allocate, write and release once.
#include <cassert>
#include <thread>

#include <fencepost/buffers/free_list.hpp>

int main() {
  fencepost::FreeList<int, 1> free;
  free.reserve(2);
  const auto use = [&](int entry) {
    const auto buffer = free.allocate();
    assert(buffer->empty());
    buffer->push(entry);
    assert(*buffer->begin() == entry);
  };
  {
    const std::jthread first(use, 1);
    const std::jthread second(use, 2);
    use(3);
  }
  const std::size_t made = free.buffer_count();
  assert(made <= 3 && free.trim() == made);
}
