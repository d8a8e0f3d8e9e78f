#include "models/checker/runtime/search/wake_counts.hpp"

#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

// All that the graph does not say of an execution: its output, and what the threads that are left are waiting for.
auto ending_of(const Graph& graph) {
  std::vector<std::pair<Kind, LocationId>> left;
  for_each_thread(graph.spawned() & ~graph.finished(), [&](ThreadId thread) {
    const Action& action = runtime.scheduler.next(thread).action;
    left.emplace_back(action.kind, action.location);
  });
  return std::pair{runtime.state.library.output, left};
}

}  // namespace

bool depends_on_wake_counts(const Graph& graph) {
  WakeCounts& counts = runtime.options.wake_counts;
  const int calls = runtime.state.library.futex_wakes;
  const int last_chosen = calls == 1 ? WakeCounts::kEveryCall : calls - 1;
  const auto usual = ending_of(graph);
  bool differs = false;
  for (int chosen = WakeCounts::kEveryCall; chosen <= last_chosen && !differs; ++chosen) {
    counts.chosen = chosen;
    for (counts.woken = 1; !differs; ++counts.woken) {
      counts.could_be_more = false;
      differs = !runtime.scheduler.replay(graph, graph.size()) || ending_of(graph) != usual;
      if (!counts.could_be_more || std::cmp_greater_equal(counts.woken + 1, std::popcount(graph.spawned()))) break;
    }
  }
  counts = {};
  return differs;
}

}  // namespace fencepost::checker
