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
  constexpr int kMostCombinations = 1024;
  WakeCounts& counts = runtime.options.wake_counts;
  const std::size_t calls = runtime.state.library.futex_wakes;
  const auto usual = ending_of(graph);
  counts.chosen.assign(calls, 0);
  counts.most.assign(calls, static_cast<std::uint32_t>(std::popcount(graph.spawned()) - 1));
  // As an odometer does.
  const auto advance = [&] {
    for (std::size_t call = 0; call < calls; ++call) {
      if (counts.chosen[call]++ < counts.most[call]) return true;
      counts.chosen[call] = 0;
    }
    return false;
  };
  bool differs = false;
  for (int tried = 0; !differs && advance(); ++tried) {
    differs = tried == kMostCombinations || !runtime.scheduler.replay(graph, graph.size()) || ending_of(graph) != usual;
  }
  counts = {};
  return differs;
}

}  // namespace fencepost::checker
