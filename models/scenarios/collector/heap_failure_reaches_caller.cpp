// shutdown_finishes: a worker that throws in a pause releases the worker that waits for it, the mutator resumes, and
// the exception reaches the runtime and then it. Bounds: the real control thread; two workers; one mutator; one full
// collection.
#include <cassert>

#include <fencepost/collector/collector.hpp>

#include "models/oracles/collector/empty_heap.hpp"

using namespace fencepost;

struct Corrupt {};

struct ThrowingHeap : testing::EmptyHeap {
  bool on(Work, Step& step) override {
    step.run_workers(Phase::kCompact, [](Worker& worker) {
      if (worker.id() == 1) throw Corrupt();
      while (!worker.yield_and_check_cancelled()) {
      }
    });
    return true;
  }
};

int main() {
  Safepoint safepoint;
  ThrowingHeap heap;
  int reports = 0;
  Collector collector(safepoint, heap, {.workers = 2}, nullptr, {.failed = [&](const auto&) { ++reports; }});

  const Mutator mutator(safepoint);
  bool caught = false;
  try {
    collector.collect(Request::kFull);
  } catch (const Corrupt&) {
    caught = true;
  }
  assert(caught && reports == 1);
}
