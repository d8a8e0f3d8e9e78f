// Property: when two mutators overwrite one slot at once, its old value still reaches the marker, and the new object
// that one of them stores is never scanned half made.
// Bounds: one old object and a new one; two mutators, of which the second then plays the marker.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const old = heap.make(heap.first, 1);
  heap.barriers.store(heap.first, heap.root, old);
  heap.barriers.set_marking(true);

  std::thread mutator([&] { heap.barriers.store(heap.first, heap.root, heap.make(heap.first, 2)); });
  heap.barriers.store(heap.second, heap.root, nullptr);
  heap.second.queue.flush();
  heap.mark_what_is_queued();
  mutator.join();

  heap.first.queue.flush();  // Final mark.
  heap.mark_what_is_queued();
  assert(heap.space.is_marked(old));
  assert(heap.space.region_of(old).live() == 2 * old->shape.words());
}
