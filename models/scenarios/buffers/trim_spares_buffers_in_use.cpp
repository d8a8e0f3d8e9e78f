// A trim, which renames the buffers that it leaves, does not disturb a thread that is filling and retiring one, and the
// list works afterwards.
// Bounds: four buffers, of which the last is in use; one trim that keeps one; then two threads allocate.
#include <cassert>
#include <thread>
#include <utility>

#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

int main() {
  fencepost::FreeList<int, 1> free;
  fencepost::RetireList<int, 1> retired;
  free.reserve(4);
  {
    const std::jthread producer([&, buffer = free.allocate()]() mutable {
      buffer->push(7);
      retired.retire(std::move(buffer));
    });
    assert(free.trim(1) == 2);
  }
  assert(retired.take_all().pop()->pop() == 7);

  fencepost::BufferHandle<int, 1> theirs;
  std::thread other([&] { theirs = free.allocate(); });
  const auto ours = free.allocate();
  other.join();
  assert(ours != theirs && free.buffer_count() == 2);
}
