// Finds the blocks that nothing points to when an execution has ended.
#pragma once

#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/execution/arena.hpp"

namespace fencepost::checker {

/// The first such block, or null.
const Block* find_leak();

/// If not, a block may be held only by a variable that its function will not use again, which is nowhere in memory.
bool have_all_functions_returned(const Graph& graph);

}  // namespace fencepost::checker
