// Property: updating a slot never undoes a mutator's store to it, and a reader finds a whole object either way.
// Bounds: one slot that points to an evacuated object; one store of a new object, one update and six readers.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kReaders = 6;

int main() {
  TinyHeap heap;
  heap.barriers.evacuate(heap.collector, heap.make_condemned(1));
  Object* stored = nullptr;

  std::thread writer([&] {
    stored = heap.make(heap.mutators[kReaders], 2);
    heap.barriers.store(heap.mutators[kReaders], heap.root, stored);
  });
  const auto reader = [&](std::size_t i) {
    const Word value = read(heap.load_root(i));
    assert(value == 1 || value == 2);
  };
  on_threads(kReaders, reader, [&] { heap.barriers.update(heap.root); });
  writer.join();

  assert(heap.root.load(std::memory_order_relaxed) == stored);
}
