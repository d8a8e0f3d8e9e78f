// Property: threads that evacuate one object agree on one whole copy, and only that copy stays marked.
// Bounds: one object; a mutator in its load barrier and a worker, each of which needs a new buffer.
#include <cassert>
#include <thread>

#include "models/scenarios/heap/tiny_heap.hpp"

using namespace reference_heap;

int main() {
  TinyHeap heap;
  Object* const original = heap.make_condemned(7);
  Object *mutators = nullptr, *workers = nullptr;

  std::thread mutator([&] {
    mutators = heap.barriers.load(heap.first, heap.root);
    assert(read(mutators) == 7);
  });
  std::thread worker([&] {
    workers = heap.barriers.evacuate(heap.second, original);
    assert(read(workers) == 7);
  });
  mutator.join();
  worker.join();

  assert(mutators == workers && mutators != original);
  assert(heap.root.load(std::memory_order_relaxed) == mutators);
  assert(heap.space.is_marked(mutators) && heap.marks_in_to_space() == 1);
}
