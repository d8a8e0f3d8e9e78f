// Which threads may be blocked on a condition variable, as far as one thread can know.
#pragma once

#include <functional>
#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

/// The kWait events, among the first `count`, that need not have ended for a thread that has seen `known`. A wait has
/// ended if its return is known, or a notification that must have woken it. `is_on_it` picks the waits and
/// notifications of one object.
std::vector<EventId> blocked_waits(const Graph& graph, EventId count, const View& known,
                                   const std::function<bool(const Action&)>& is_on_it);

}  // namespace fencepost::checker
