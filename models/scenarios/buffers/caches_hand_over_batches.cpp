// Buffers circle from a writer through the retire list and the consumer's cache back to the writer, and neither an
// entry nor a buffer is lost or repeated.
// Bounds: one writer of six entries, one to a buffer; one consumer that takes twice; batches of two.
// Deep bounds: one writer of nine entries, one to a buffer; one consumer that takes twice; batches of two.
#include <array>
#include <cassert>
#include <thread>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>

#include "models/scenarios/bounds.hpp"

constexpr std::size_t kEntries = bound(6, 9);

int main() {
  fencepost::FreeList<std::size_t, 1> free;
  fencepost::RetireList<std::size_t, 1> retired;
  std::array<int, kEntries> times_taken{};
  const auto consume = [&] {
    fencepost::BufferCache cache(free, 2);
    auto chain = retired.take_all();
    chain.for_each([&](std::size_t entry) { ++times_taken.at(entry); });
    cache.release(std::move(chain));
  };
  {
    const std::jthread producer([&] {
      fencepost::BufferWriter writer(free, retired);
      for (std::size_t entry = 0; entry < kEntries; ++entry) writer.push(entry);
    });
    consume();
    consume();
  }
  consume();
  for (const int times : times_taken) assert(times == 1);
  const std::size_t made = free.buffer_count();
  assert(free.trim() == made);
}
