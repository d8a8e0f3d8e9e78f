// Finds the local variable at an address in a stack frame.
#pragma once

#include "models/checker/report/debug_info.hpp"

namespace fencepost::checker {

/// `place` lies in the frame of `function`, which has reached `pc`. `unwinding` is the program's unwind table.
std::optional<Variable> find_local(const Die& function, std::uint64_t pc, const Place& place, Dwarf_CFI* unwinding);

}  // namespace fencepost::checker
