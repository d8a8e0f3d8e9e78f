// Property: an object that is reachable when marking starts gets marked, though a mutator moves the only reference to
// it into a new object, which marking does not scan. Every live word is counted once.
// Bounds: two old objects and a new one; two mutators that store to one field, and one marker.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"
#include "tests/heap/reference/marker.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const parent = heap.make(heap.first, 1);
  Object* const child = heap.make(heap.first, 2);
  Slot& field = parent->fields()[0];
  heap.barriers.store(heap.first, field, child);
  Marker marker(heap.space, heap.barriers);
  marker.push(parent);
  heap.barriers.set_marking(true);

  std::thread mover([&] {
    Object* const fresh = heap.make(heap.first, 3);
    heap.barriers.store(heap.first, fresh->fields()[0], heap.barriers.load(heap.first, field));
    heap.barriers.store(heap.first, field, fresh);
  });
  std::thread eraser([&] {
    heap.barriers.store(heap.second, field, nullptr);
    heap.second.queue.flush();
  });
  const auto drain = [&] {
    heap.barriers.queue().retired.take_all().for_each([&](Object* object) { marker.push(object); });
    marker.trace(Marker::Discovery::kOn);
  };
  drain();
  mover.join();
  eraser.join();

  heap.first.queue.flush();  // Final mark.
  drain();
  assert(heap.space.is_marked(child));
  assert(heap.space.region_of(child).live() == 3 * child->shape.words());
}
