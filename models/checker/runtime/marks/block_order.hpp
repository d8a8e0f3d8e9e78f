// An allocator may put its blocks in any order. Ours has one, so each block also has a rank that the environment
// chooses, and a comparison of addresses in two blocks goes by their ranks.
#pragma once

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// Whether the running thread must take the lower of the two for the higher. It may perform an event.
bool is_order_reversed(Address one, Address other);

}  // namespace fencepost::checker
