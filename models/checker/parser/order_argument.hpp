// Reads a memory order from the argument of a call.
#pragma once

#include <clang-c/Index.h>

#include <optional>

#include "models/checker/parser/records.hpp"

namespace fencepost::checker {

/// Whether the expression has the type std::memory_order, or another library's enumeration of that name.
bool is_memory_order(CXCursor expression);

/// The value of a memory order or of a builtin's number for one. Empty if it is not a constant.
std::optional<Order> constant_order(CXCursor expression);

}  // namespace fencepost::checker
