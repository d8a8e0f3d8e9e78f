#include <cassert>
#include <cstdio>
#include <thread>

#include <fencepost/buffers/buffer_writer.hpp>

int main() {
  fencepost::FreeList<int> free;
  fencepost::RetireList<int> retired;
  std::thread producer([&] {
    fencepost::BufferWriter writer(free, retired);
    for (int entry = 1; entry <= 100; ++entry) writer.push(entry);
  });  // The writer's end retires its partial buffer.

  int sum = 0;
  const auto take = [&] { retired.take_all().for_each([&](int entry) { sum += entry; }); };
  take();
  producer.join();
  take();
  assert(sum == 5050);
  std::printf("%d\n", sum);
}
