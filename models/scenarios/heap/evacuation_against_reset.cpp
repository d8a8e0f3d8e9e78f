// Property: no mark survives the bitmap's reset, though a mutator is still inside the load barrier when the worker has
// finished evacuating. The next marking would not scan an object with a stale mark.
// Bounds: one object; two mutators, and a worker that evacuates and then resets.
// Deep bounds: one object; three mutators, and a worker that evacuates and then resets.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kMutators = bound(2, 3);

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);

  const auto load = [&](std::size_t i) { heap.load_root(i); };
  on_threads(kMutators, load, [&] {
    Object* const copy = heap.barriers.evacuate(heap.collector, original);
    heap.space.clear_marks(heap.space.region_of(copy));
  });

  assert(heap.marks_in_to_space() == 0);
}
