// Property: a write to an object that is being evacuated is not lost, and no reader sees a half-made copy.
// Bounds: one object; one write, one read through the same slot, and a worker.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);
  for (Barriers::Thread* thread : {&heap.first, &heap.second, &heap.third}) {
    heap.space.refill(thread->lab, 1, Purpose::kEvacuation);
  }

  std::thread writer([&] { write(heap.barriers.load(heap.first, heap.root), 2); });
  std::thread reader([&] {
    const Word value = read(heap.barriers.load(heap.second, heap.root));
    assert(value == 1 || value == 2);
  });
  std::thread worker([&] { heap.barriers.evacuate(heap.third, original); });
  writer.join();
  reader.join();
  worker.join();

  assert(read(heap.barriers.resolve(original)) == 2);
}
