// Finds atomic operations in a file that does not compile, and so has tokens but no syntax tree.
#pragma once

#include <string>
#include <vector>

#include "models/checker/parser/records.hpp"

namespace fencepost::checker {

/// The calls that have an atomic function's name and spell out their order, as in `x.load(memory_order_acquire)`.
std::vector<WrittenCall> spelled_calls(const std::string& file, const std::vector<Token>& tokens);

}  // namespace fencepost::checker
