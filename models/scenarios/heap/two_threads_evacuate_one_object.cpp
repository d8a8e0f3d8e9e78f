// Property: any two threads that evacuate one object agree on one whole copy, and only that copy stays marked.
// Bounds: one object; two mutators in the load barrier and a worker, each of which needs a new buffer.
// Deep bounds: one object; three mutators in the load barrier and a worker, each of which needs a new buffer.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kMutators = bound(2, 3);

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(7);
  Object *mutators[kMutators]{}, *workers = nullptr;

  const auto load = [&](std::size_t i) {
    mutators[i] = heap.load_root(i);
    assert(read(mutators[i]) == 7);
  };
  on_threads(kMutators, load, [&] {
    workers = heap.barriers.evacuate(heap.collector, original);
    assert(read(workers) == 7);
  });

  for (const Object* object : mutators) assert(object == workers);
  assert(workers != original && heap.root.load(std::memory_order_relaxed) == workers);
  assert(heap.space.is_marked(workers) && heap.marks_in_to_space() == 1);
}
