#include "models/checker/engine/memory_model.hpp"

#include <algorithm>

namespace fencepost::checker {
namespace {

// Every edge that points to an earlier event ends at a write that is later in modification order. A cycle through the
// last event therefore stays within the shortest suffix of the graph that no such edge leaves.
EventId start_of_any_cycle(const Graph& graph) {
  EventId first = graph.size() - 1;
  for (EventId id = first; id >= first; --id) {
    const Event& event = graph[id];
    if (!event.accesses()) continue;
    const std::vector<EventId>& writes = graph.location(event.action.location).writes;
    // A later write of the suffix has been here, or will be: it accounts for the writes that follow it.
    for (auto i = static_cast<std::size_t>(graph.mo_index_reached(event)); i < writes.size(); ++i) {
      const bool in_suffix = writes[i] >= first;
      first = std::min(first, writes[i]);
      if (in_suffix) break;
    }
  }
  return first;
}

// Two loads of one object stay in order. No language says so of loads of different sizes, and HotSpot does not rely on
// it.
bool may_pass(const Graph& graph, const Action& load, const Event& earlier, int index) {
  if (earlier.kind() != Kind::kLoad || earlier.action.size == load.size || acquires(earlier.order)) return false;
  const std::vector<EventId>& events = graph.events_of(earlier.thread);
  return std::none_of(events.begin() + earlier.index, events.begin() + index,
                      [&](EventId id) { return graph[id].kind() == Kind::kFence && acquires(graph[id].order); });
}

}  // namespace

int oldest_visible(const Graph& graph, const Action& action, const View& happens_before, ThreadId reader) {
  const Location& location = graph.location(action.location);
  const bool mixed_load = action.mixed && action.kind == Kind::kLoad;
  int oldest = 0;
  for_each_thread(location.users, [&](ThreadId thread) {
    const int seen = happens_before[thread];
    if (seen == 0) return;
    for (EventId id = location.latest_of[thread]; id != kNoEvent; id = graph[id].own_previous_on_location) {
      const Event& access = graph[id];
      if (access.index >= seen || (mixed_load && !access.action.overlaps(action))) continue;
      if (mixed_load && thread == reader && may_pass(graph, action, access, seen)) continue;
      oldest = std::max(oldest, graph.mo_index_reached(access));
      // A thread never goes back in modification order, except from one part of a location to another.
      if (!action.mixed || access.writes) break;
    }
  });
  while (!can_read(graph, action, Graph::write_at(location, oldest))) --oldest;
  return oldest;
}

bool MemoryModel::allows(const Graph& graph) {
  if (model_ == Model::kX86 || model_ == Model::kSc) {
    return machine_can_run(graph, start_of_any_cycle(graph), model_ == Model::kX86);
  }
  return graph.seq_cst_count() < 2 || sc_axiom_.holds(graph, start_of_any_cycle(graph));
}

}  // namespace fencepost::checker
