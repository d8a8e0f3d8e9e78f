// shutdown_finishes and start_has_end: wherever shutdown lands in a cycle, it returns, releases a waiter, and leaves no
// collection without its end.
// Bounds: the real control thread; one abbreviated cycle; one waiter; one shutdown.
#include <cassert>
#include <thread>

#include <fencepost/collector/collector.hpp>

#include "tests/collector/empty_heap.hpp"

using namespace fencepost;

struct DeadHeap : testing::EmptyHeap {
  bool on(Work, Step&) override { return false; }
};

int main() {
  Safepoint safepoint;
  DeadHeap heap;
  Collector collector(safepoint, heap);
  const Ticket ticket = collector.request(Request::kConcurrent);

  Outcome outcome = Outcome::kFullyCollected;
  std::thread waiter([&] { outcome = collector.await(ticket); });
  collector.stop();
  waiter.join();

  const CollectorCounters counters = collector.counters();
  assert(counters.started == counters.ended);
  assert(outcome == (counters.concurrent == 1 ? Outcome::kCollected : Outcome::kShutDown));
}
