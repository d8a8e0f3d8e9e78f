// Property: when mutators overwrite one slot at once, its old value still reaches the marker, and the new objects that
// they store are never scanned half made.
// Bounds: one old object; one mutator to store a new object, and another that stores null and then plays the marker.
// Deep bounds: one old object; two mutators to store a new object, and another that stores null and then plays the
// marker.
#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

constexpr std::size_t kAllocators = bound(1, 2);

int main() {
  TinyHeap heap;
  Object* const old = heap.make(heap.mutators[0], 1);
  heap.barriers.store(heap.mutators[0], heap.root, old);
  heap.barriers.set_marking(true);

  const auto store_new = [&](std::size_t i) {
    heap.barriers.store(heap.mutators[i], heap.root, heap.make(heap.mutators[i], 2));
  };
  on_threads(kAllocators, store_new, [&] {
    heap.barriers.store(heap.collector, heap.root, nullptr);
    heap.collector.queue.flush();
    heap.mark_what_is_queued();
  });

  heap.final_mark();
  assert(heap.space.is_marked(old));
  assert(heap.space.region_of(old).live() == (1 + kAllocators) * old->shape.words());
}
