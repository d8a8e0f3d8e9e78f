// Tests whether a write depends on a read, by running their thread again with another value.
#pragma once

#include "models/checker/engine/load_buffering.hpp"

namespace fencepost::checker {

/// Whether the onward write changes or vanishes if the read returns `value`.
bool depends(const Graph& graph, const BufferedLoad& race, Value value);

}  // namespace fencepost::checker
