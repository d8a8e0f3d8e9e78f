// Property: an object that is reachable when marking starts gets marked, though a mutator moves the only reference to
// it into a new object, which marking does not scan. Every live word is counted once.
// Bounds: two old objects and a new one; one mutator and one marker.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const parent = heap.make(heap.first, 1);
  Object* const child = heap.make(heap.first, 2);
  Slot& field = parent->fields()[0];
  heap.barriers.store(heap.first, field, child);
  heap.marker.push(parent);
  heap.barriers.set_marking(true);

  std::thread mutator([&] {
    Object* const fresh = heap.make(heap.first, 3);
    heap.barriers.store(heap.first, fresh->fields()[0], heap.barriers.load(heap.first, field));
    heap.barriers.store(heap.first, field, fresh);
  });
  heap.mark_what_is_queued();
  mutator.join();

  heap.first.queue.flush();  // Final mark.
  heap.mark_what_is_queued();
  assert(heap.space.is_marked(child));
  assert(heap.space.region_of(child).live() == 3 * child->shape.words());
}
