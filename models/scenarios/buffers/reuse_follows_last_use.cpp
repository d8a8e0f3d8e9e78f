// All that one owner did to a buffer happens before the next owner gets it, also when pops and pushes of other buffers
// come between, and the next owner gets it empty.
// Bounds: two buffers in use; one thread writes and releases one, another releases, allocates and writes, and a third
// allocates and writes.
#include <cassert>
#include <thread>
#include <utility>

#include <fencepost/buffers/free_list.hpp>

using Handle = fencepost::BufferHandle<int, 1>;

int main() {
  fencepost::FreeList<int, 1> free;
  const auto use_and_release = [](Handle buffer) { buffer->push(1); };
  const auto reuse = [&] {
    Handle buffer = free.allocate();
    assert(buffer->empty());
    buffer->push(2);
    return buffer;
  };
  Handle first = free.allocate();
  Handle second = free.allocate();
  {
    const std::jthread releaser(use_and_release, std::move(first));
    const std::jthread recycler([&] {
      use_and_release(std::move(second));
      second = reuse();
    });
    first = reuse();
  }
  assert(first != second && first->size() == 1 && second->size() == 1);
}
