// What it means that no thread of an execution can take a step.
#pragma once

#include <cstdint>

#include "models/checker/engine/program.hpp"

namespace fencepost::checker {

struct Ending {
  enum Type : std::uint8_t {
    kComplete,
    kBlocked,  ///< Some thread would in truth go on. Another execution shows how.
    kDeadlock,
    kLivelock,
  };
  Type type = kComplete;
  /// For kBlocked: it would be a deadlock if waiters on `location` had been woken up to this many more times, each
  /// time to wait again. Such rounds are cut as idle unless the program is told to keep them.
  int spare_notifications = 0;
  LocationId location = 0;
};

Ending classify(const Graph& graph, Program& program);

/// Whether an event belongs to the idle round at which its thread was cut.
bool is_in_idle_round(const Graph& graph, Program& program, const Event& event);

/// The untimed kWait in which an unfinished thread sleeps, or kNoEvent.
EventId sleeps_in(const Graph& graph, ThreadId thread, const Pending& pending);

/// The round that keeps an unfinished thread from going on. Its length counts the events that are in the graph.
Round last_round(const Graph& graph, ThreadId thread, const Pending& pending);

}  // namespace fencepost::checker
