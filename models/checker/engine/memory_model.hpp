// Which graphs each memory model allows.
//
// Coherence and the atomicity of updates are kept by construction: `oldest_visible` bounds what an access may read or
// follow, and `is_consumed` says where no write may go. The remaining axioms are checked when an event is added.
#pragma once

#include <cstdint>
#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

/// The lowest mo_index that `action` may read or follow, for a thread that has seen `happens_before`. If the action is
/// a load, `reader` may name that thread: its own earlier load of another size then counts only if it is ordered before
/// this one.
int oldest_visible(const Graph& graph, const Action& action, const View& happens_before, ThreadId reader = kMaxThreads);

/// Whether an update has read the write of this mo_index, so that nothing can come between the two.
inline bool is_consumed(const Graph& graph, const Location& location, int mo_index) {
  return static_cast<std::size_t>(mo_index) < location.writes.size() &&
         graph[Graph::write_at(location, mo_index + 1)].reads();
}

/// A load of part of a location reads only the writes that touch that part.
inline bool can_read(const Graph& graph, const Action& action, EventId write) {
  return !action.mixed || action.kind != Kind::kLoad || write == kNoEvent || graph[write].action.overlaps(action);
}

/// The write that a newly added access reads or follows if it is added maximally.
inline EventId newest_source(const Graph& graph, const Action& action) {
  const Location& location = graph.location(action.location);
  auto mo_index = static_cast<int>(location.writes.size());
  while (!can_read(graph, action, Graph::write_at(location, mo_index))) --mo_index;
  return Graph::write_at(location, mo_index);
}

/// RC11's SC axiom: the order psc on seq_cst accesses and fences has no cycle among the events from `first` on.
class ScAxiom {
 public:
  bool holds(const Graph& graph, EventId first);

 private:
  struct Reach {
    int write;     // The highest mo_index written by an event that happens before the fence.
    int position;  // The highest position, in the extended coherence order, of such an event.
  };

  [[nodiscard]] bool access_is_ready(const Graph& graph, const Event& access, EventId first) const;
  bool fence_is_ready(const Graph& graph, const Event& fence, EventId first);
  [[nodiscard]] bool waits(const Event& event) const;
  [[nodiscard]] bool follows_waiting_fence(const Graph& graph, const Event& event) const;
  void advance(const Graph& graph, ThreadId thread, int from);

  View next_;        // Each thread's first seq_cst event that is not yet ordered.
  View next_fence_;  // Likewise for fences alone.
  ThreadSet waiting_ = 0;
  ThreadSet fences_waiting_ = 0;
  std::vector<Reach> reach_;
};

/// Whether a machine can run the events from `first` on: x86-64's if it has store buffers, else a sequential one.
bool machine_can_run(const Graph& graph, EventId first, bool store_buffers);

class MemoryModel {
 public:
  explicit MemoryModel(Model model) : model_(model) {}

  /// Whether the graph is consistent, given that it was before its last event was added.
  bool allows_last(const Graph& graph) {
    const Event& last = graph.back();
    // An event that nothing follows in any relation cannot close a cycle.
    if (!last.accesses()) return true;
    if (static_cast<std::size_t>(graph.mo_index_reached(last)) == graph.location(last.action.location).writes.size())
      return true;
    return allows(graph);
  }

 private:
  bool allows(const Graph& graph);

  Model model_;
  ScAxiom sc_axiom_;
};

}  // namespace fencepost::checker
