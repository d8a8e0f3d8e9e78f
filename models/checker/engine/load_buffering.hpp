// RC11 forbids a read from seeing a write that it leads to. C++ and AArch64 allow it, when nothing orders the read
// before the write by which it leaves its thread. Every such execution has a counterpart under RC11 in which the read
// sees something else and still leads to that write: a load-buffering race (Moiseenko, Kokologiannakis and Vafeiadis,
// OOPSLA 2022). A program without one has no executions beyond RC11's.
#pragma once

#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

struct BufferedLoad {
  EventId read;
  EventId onward;  ///< A relaxed write of the same thread, to another location, that another thread reads.
  EventId write;   ///< To the read's location. It follows from `onward`, yet does not happen after `read`.
};

/// Appends the races whose `write` is one of the events from `first` on.
void find_buffered_loads(const Graph& graph, EventId first, std::vector<BufferedLoad>& found);

}  // namespace fencepost::checker
