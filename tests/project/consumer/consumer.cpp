#include <fencepost/buffers/buffer_writer.hpp>
#include <iostream>
#include <thread>

int main() {
  fencepost::FreeList<int> free;
  fencepost::RetireList<int> retired;
  std::thread([&] {
    fencepost::BufferWriter writer(free, retired);
    for (int entry = 1; entry <= 100; ++entry) writer.push(entry);
  }).join();  // The writer's end retired its partial buffer.

  int sum = 0;
  retired.take_all().for_each([&](int entry) { sum += entry; });
  std::cout << sum << '\n';  // 5050
}
