// Finds what is dead after each atomic operation of a compiled file: see protocol/dead_state.hpp.
#pragma once

#include <string>
#include <string_view>

namespace fencepost::checker {

/// Returns the assembly with the markers added. Whatever is not understood counts as live, and that is all but x86-64.
std::string mark_dead_state(std::string_view assembly);

}  // namespace fencepost::checker
