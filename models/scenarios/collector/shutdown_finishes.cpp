// shutdown_finishes and start_has_end: wherever shutdown lands in a cycle, it returns, releases every waiter, and
// leaves no collection without its end.
// Bounds: the real control thread; one abbreviated cycle; one waiter; one shutdown.
// Deep bounds: the real control thread; one whole cycle of four pauses; two waiters; one shutdown.
#include <array>
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"
#include "models/scenarios/bounds.hpp"

using namespace fencepost;

constexpr std::size_t kWaiters = bound(1, 2);
constexpr bool kWholeCycle = bound(false, true);

struct IdleHeap : testing::EmptyHeap {
  bool on(Work, Step&) override { return kWholeCycle; }
};

int main() {
  Safepoint safepoint;
  IdleHeap heap;
  Collector collector(safepoint, heap);
  const Ticket ticket = collector.request(Request::kConcurrent);

  std::array<Outcome, kWaiters> outcomes{};
  on_threads(kWaiters, [&](std::size_t i) { outcomes[i] = collector.await(ticket); }, [&] { collector.stop(); });

  const CollectorCounters counters = collector.counters();
  assert(counters.started == counters.ended);
  const Outcome expected = counters.concurrent == 1 ? Outcome::kCollected : Outcome::kShutDown;
  for (const Outcome outcome : outcomes) assert(outcome == expected);
}
