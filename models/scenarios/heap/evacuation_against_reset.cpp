// Property: no mark survives the bitmap's reset, though a mutator is still inside the load barrier when the worker
// has finished evacuating. The next marking would not scan an object with a stale mark.
// Bounds: one object; a mutator, and a worker that evacuates and then resets.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);

  std::thread mutator([&] { heap.barriers.load(heap.first, heap.root); });
  std::thread worker(
      [&] { heap.space.clear_marks(heap.space.region_of(heap.barriers.evacuate(heap.second, original))); });
  mutator.join();
  worker.join();

  assert(heap.marks_in_to_space() == 0);
}
