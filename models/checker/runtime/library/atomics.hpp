// The parts of the atomics' model that waits are built from.
#pragma once

#include <cstddef>

#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

Order to_order(int memory_order);

/// Ends the search as inconclusive unless an object of this size can be a location.
unsigned checked_atomic_size(std::size_t size);

Marked atomic_load(const void* at, unsigned size, Order order);

}  // namespace fencepost::checker
