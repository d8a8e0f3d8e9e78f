// request_served: a request made at any point of a cycle, its very end included, is served by a later cycle.
// Bounds: the real control thread; one abbreviated cycle under way; one more request.
#include <atomic>
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct CountingHeap : testing::EmptyHeap {
  bool on(Work work, Step&) override {
    if (work == Work::kInitMark) markings.fetch_add(1, std::memory_order_relaxed);
    return false;
  }
  std::atomic<int> markings{0};
};

int main() {
  Safepoint safepoint;
  CountingHeap heap;
  Collector collector(safepoint, heap);

  collector.request(Request::kConcurrent);
  const int before = heap.markings.load(std::memory_order_relaxed);
  const Outcome outcome = collector.collect(Request::kConcurrent);
  assert(outcome == Outcome::kCollected);
  assert(heap.markings.load(std::memory_order_relaxed) > before);
}
