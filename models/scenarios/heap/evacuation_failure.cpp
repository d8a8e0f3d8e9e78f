// Property: when one thread has no room to copy an object and another has, they still agree on where it lives, and
// the write of the first is kept (JDK-8253857).
// Bounds: one object; a mutator with no buffer on a full heap, and a worker with one.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(1);
  heap.space.refill(heap.second.lab, 1, Purpose::kEvacuation);
  heap.full = true;
  Object *mutators = nullptr, *workers = nullptr;

  std::thread mutator([&] {
    mutators = heap.barriers.load(heap.first, heap.root);
    write(mutators, 2);
  });
  std::thread worker([&] { workers = heap.barriers.evacuate(heap.second, original); });
  mutator.join();
  worker.join();

  assert(mutators == workers && read(workers) == 2);
  assert(heap.marks_in_to_space() == (workers == original ? 0 : 1));
}
