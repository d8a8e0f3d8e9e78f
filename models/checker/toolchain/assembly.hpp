// Finds the instructions of a compiled file whose effects the checker cannot see.
#pragma once

#include <string>
#include <string_view>

namespace fencepost::checker {

/// Returns the assembly with a trap before each such instruction, so that reaching one is `inconclusive`. They are any
/// in inline assembly that could touch memory, and anywhere those that order memory, access it under a mask or
/// read the machine's state.
/// Also sends the clock readings inside the standard library's timed waits to the runtime's own function for them.
std::string trap_unseen_instructions(std::string_view assembly);

}  // namespace fencepost::checker
