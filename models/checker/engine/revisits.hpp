// TruSt's backward revisits (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, POPL 2022): how a read comes to see
// a write that is added after it.
#pragma once

#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

struct Revisit {
  EventId read;
  EventId source;  ///< What the new write reads, or directly follows in modification order.
};

/// Appends the revisits that a write may make as the next event of `thread`. It is a store, or an update that reads
/// `source`. The events from `end` on are ignored: that is the write itself, if it has been added.
void find_revisits(const Graph& graph, EventId end, ThreadId thread, const Action& write, EventId source,
                   std::vector<Revisit>& found);

/// Cuts graphs down for revisits and puts them back, last first.
class RevisitStack {
 public:
  /// Removes the read, and all that came after it and does not lead to the write. Returns the revisit's source as it
  /// is numbered afterwards. The write and the read are for the caller to add.
  EventId cut(Graph& graph, ThreadId thread, const Action& write, const Revisit& revisit);

  /// Undoes the latest cut, which was at `read`, as far as the first `size` events.
  void restore(Graph& graph, EventId read, EventId size);

 private:
  struct Saved {
    Action action;
    Decision decision;  // As it must be to rebuild the graph that was cut.
    ThreadId thread;
    bool parked;
  };
  struct Survivor {
    EventId id;
    EventId source;
  };

  std::vector<Saved> saved_;  // Each cut's events, the latest first.
  std::vector<std::size_t> marks_;
  std::vector<Survivor> survivors_;
  std::vector<EventId> new_ids_;
};

}  // namespace fencepost::checker
