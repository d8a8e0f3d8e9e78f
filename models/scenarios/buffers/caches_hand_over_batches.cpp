// Buffers circle from a writer through the retire list and the consumer's cache back to the writer, and neither an
// entry nor a buffer is lost or repeated.
// Bounds: one writer of four entries, one to a buffer; one consumer that takes twice; batches of two.
#include <cassert>
#include <thread>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>

int main() {
  fencepost::FreeList<int, 1> free;
  fencepost::RetireList<int, 1> retired;
  int sum = 0;
  const auto consume = [&] {
    fencepost::BufferCache cache(free, 2);
    auto chain = retired.take_all();
    chain.for_each([&](int entry) { sum += entry; });
    cache.release(std::move(chain));
  };
  {
    const std::jthread producer([&] {
      fencepost::BufferWriter writer(free, retired);
      for (const int entry : {1, 10, 100, 1000}) writer.push(entry);
    });
    consume();
    consume();
  }
  consume();
  assert(sum == 1111);
  const std::size_t made = free.buffer_count();
  assert(free.trim() == made);
}
