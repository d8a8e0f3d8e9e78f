// Property: an object that is reachable when marking starts gets marked, though a mutator moves the only reference to
// it into a new object, which marking does not scan. Every live word is counted once.
// Bounds: two old objects and a new one; one mutator and one marker.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Barriers::Thread& mutator = heap.mutators[0];
  Object* const parent = heap.make(mutator, 1);
  Object* const child = heap.make(mutator, 2);
  Slot& field = parent->fields()[0];
  heap.barriers.store(mutator, field, child);
  heap.marker.push(parent);
  heap.barriers.set_marking(true);

  std::thread thread([&] {
    Object* const fresh = heap.make(mutator, 3);
    heap.barriers.store(mutator, fresh->fields()[0], heap.barriers.load(mutator, field));
    heap.barriers.store(mutator, field, fresh);
  });
  heap.mark_what_is_queued();
  thread.join();

  heap.final_mark();
  assert(heap.space.is_marked(child));
  assert(heap.space.region_of(child).live() == 3 * child->shape.words());
}
