// For `fencepost fuzz`: the whole collector, with two workers, on a heap of six regions that two mutators share.
// Property: under any schedule and any weak-memory reads, nothing reachable is lost and all garbage is reclaimed.
#include <cassert>
#include <thread>

#include "tests/heap/reference/runtime.hpp"

using namespace reference_heap;
using fencepost::Request;

#ifndef UPDATE_REFS
#define UPDATE_REFS kEarly
#endif

// Counts in its own word of the shared cell, and replaces the cell's leaf. `request` lands wherever the cycle stands.
void mutate(Runtime& runtime, std::size_t index, Request request) {
  Thread thread(runtime);
  for (Word round = 0; round < 4; ++round) {
    if (round == 2 * index) runtime.collector.request(request);
    const Handle cell = thread.load_static(0);
    const Handle weak = thread.make_reference(Kind::kWeak, thread.load(cell, 0));
    const Handle leaf = thread.allocate(0, 12);
    thread.write(leaf, 0, 42);
    thread.store(cell, 0, leaf);
    thread.poll();
    if (const Handle old = thread.referent(weak)) assert(thread.read(old, 0) == 42);
    assert(thread.read(cell, index) == round);
    thread.write(cell, index, round + 1);
  }
}

int main() {
  RegionHeap heap({.space = {.regions = 6, .region_words = 64, .lab_words = 16, .reserve_percent = 20},
                   .statics = 1,
                   .mark_stride = 1,
                   .parallel_references = 1});
  Runtime runtime(heap, {.heuristic = fencepost::Heuristic::kStatic,
                         .update_refs = fencepost::UpdateRefs::UPDATE_REFS,
                         .workers = 2,
                         .region_garbage_percent = 0,
                         .immediate_garbage_percent = 100});
  {
    Thread thread(runtime);
    const Handle cell = thread.allocate(1, 2), leaf = thread.allocate(0, 1);
    thread.write(leaf, 0, 42);
    thread.store(cell, 0, leaf);
    thread.store_static(0, cell);
  }

  std::thread other([&] { mutate(runtime, 1, Request::kAllocationFailure); });
  mutate(runtime, 0, Request::kConcurrent);
  other.join();

  Thread thread(runtime);
  runtime.collector.collect(Request::kConcurrent);
  assert(thread.read(thread.load_static(0), 0) == 4 && thread.read(thread.load_static(0), 1) == 4);
  thread.store_static(0, {});
  runtime.collector.collect(Request::kConcurrent);
  assert(heap.usage().used == 0);
}
