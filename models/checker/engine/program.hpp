// The program under test, as the engine sees it. The runtime implements this with fibers, the tests with an
// interpreter.
#pragma once

#include <array>
#include <cstdint>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

struct Pending {
  Action action;
  Round round;  ///< The round, if any, that the thread's latest event ended.
};

/// Each thread must be a function of the values that it reads. The calls that run it return false, or leave it with a
/// kHalt action, to end the search: the program has found a fault or something that it cannot model.
class Program {
 public:
  virtual ~Program() = default;

  /// Starts afresh, and performs the first `count` events of the graph.
  virtual bool replay(const Graph& graph, EventId count) = 0;

  /// Likewise, for a graph whose first `unchanged` events are as they were when the program last ran. It may go back to
  /// a state that it saved among those.
  virtual bool resume(const Graph& graph, EventId count, EventId /*unchanged*/) { return replay(graph, count); }

  /// Performs the graph's last event, and runs its thread to the next action.
  virtual bool perform(const Graph& graph) = 0;

  /// Likewise for a spawn or a join, but it may go on to add and perform the thread's next spawns and joins. They leave
  /// nothing to choose, so this only saves the way back to the search.
  virtual bool perform_and_extend(Graph& graph) { return perform(graph); }

  /// Undoes the latest `perform`, which ended a retractable round.
  virtual void retract(ThreadId thread) = 0;

  /// What a thread that has been spawned and has not finished does next.
  const Pending& next(ThreadId thread) {
    if ((started_ & only(thread)) == 0) start(thread);
    return pending_[thread];
  }

 protected:
  /// Runs a thread to its first action.
  virtual void start(ThreadId thread) = 0;

  ThreadSet started_ = 0;
  std::array<Pending, kMaxThreads> pending_{};
};

}  // namespace fencepost::checker
