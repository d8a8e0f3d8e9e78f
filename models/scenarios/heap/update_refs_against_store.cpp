// Property: updating a slot never undoes a mutator's store to it, and a reader finds a whole object either way.
// Bounds: one slot that points to an evacuated object; one store of a new object, one update and one read.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  heap.barriers.evacuate(heap.third, heap.make_condemned(1));
  Object* stored = nullptr;

  std::thread writer([&] {
    stored = heap.make(heap.first, 2);
    heap.barriers.store(heap.first, heap.root, stored);
  });
  std::thread reader([&] {
    const Word value = read(heap.barriers.load(heap.second, heap.root));
    assert(value == 1 || value == 2);
  });
  std::thread worker([&] { heap.barriers.update(heap.root); });
  writer.join();
  reader.join();
  worker.join();

  assert(heap.root.load(std::memory_order_relaxed) == stored);
}
