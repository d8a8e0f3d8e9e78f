// Finds the plain accesses that a compiler makes without a call to the runtime.
#pragma once

#include <string>
#include <string_view>

namespace fencepost::checker {

/// Returns the assembly with a call before each. Among them are a structure that is passed or returned by value, a
/// comparison that is expanded in place, and under Clang any access of an unusual size.
std::string announce_remaining_accesses(std::string_view assembly);

}  // namespace fencepost::checker
