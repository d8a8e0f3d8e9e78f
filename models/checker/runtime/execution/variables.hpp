// The lives of the stack variables that are in memory. The end of one is like a free, until its bytes are used
// again.
#pragma once

#include "models/checker/runtime/execution/shadow.hpp"

namespace fencepost::checker {

inline constexpr const char* kOutOfBounds = "an access outside the bounds of a variable";

void begin_variable(Address address, std::size_t size);
void end_variable(Address address, std::size_t size);

void add_gap(Address address);
/// Whether a gap lies between two addresses that are in no heap. `from` may be the end of its variable.
bool crosses_a_gap(Address from, Address to);

/// For an access of the running thread to bytes where it has ended a variable. Code that is not instrumented uses
/// such bytes again without saying so.
bool is_in_use_again(Address address, std::size_t size, AccessType type);

}  // namespace fencepost::checker
