// Property: when some threads have no room to copy an object and another has, they still agree on where it lives, and a
// write by the former is kept (JDK-8253857).
// Bounds: one object; four mutators with no buffer on a full heap, of which one writes, and a worker with a buffer.
// Deep bounds: one object; five mutators with no buffer on a full heap, of which one writes, and a worker with a
// buffer.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kMutators = bound(4, 5);

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);
  heap.space.refill(heap.collector.lab, 1, Purpose::kEvacuation);
  heap.full = true;
  Object *mutators[kMutators]{}, *workers = nullptr;

  const auto mutate = [&](std::size_t i) {
    mutators[i] = heap.load_root(i);
    if (i == 0) write(mutators[i], 2);
  };
  on_threads(kMutators, mutate, [&] { workers = heap.barriers.evacuate(heap.collector, original); });

  for (const Object* object : mutators) assert(object == workers);
  assert(read(workers) == 2);
  assert(heap.marks_in_to_space() == (workers == original ? 0 : 1));
}
