// Property: a write to an object that is being evacuated is not lost, and no reader sees a half-made copy.
// Bounds: one object; a writer, two readers of the same slot, and a worker.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kReaders = 2;

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);
  heap.space.refill(heap.collector.lab, 1, Purpose::kEvacuation);
  for (std::size_t i = 0; i <= kReaders; ++i) heap.space.refill(heap.mutators[i].lab, 1, Purpose::kEvacuation);

  std::thread writer([&] { write(heap.load_root(kReaders), 2); });
  const auto reader = [&](std::size_t i) {
    const Word value = read(heap.load_root(i));
    assert(value == 1 || value == 2);
  };
  on_threads(kReaders, reader, [&] { heap.barriers.evacuate(heap.collector, original); });
  writer.join();

  assert(read(heap.barriers.resolve(original)) == 2);
}
