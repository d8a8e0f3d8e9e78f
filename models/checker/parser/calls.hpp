// Finds the atomic operations in a syntax tree, including those in templates that are never instantiated.
#pragma once

#include <vector>

#include "models/checker/parser/records.hpp"
#include "models/checker/parser/unit.hpp"

namespace fencepost::checker {

/// Those outside system headers, in source order. The unit must be of preprocessed text: libclang has no name for an
/// atomic builtin or a dependent member, so those are read from the text, where no macro may hide them.
std::vector<WrittenCall> calls_in(const Unit& unit);

}  // namespace fencepost::checker
