// Finds the atomic operations that are written in the source, whether or not any code was made for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/checker/orders/site.hpp"
#include "models/checker/orders/tokens.hpp"

namespace fencepost::checker {

struct WrittenCall {
  std::string file;
  int first_line;
  int last_line;
  int column;   ///< Known only for operators.
  int ordinal;  ///< Among the calls that start on that line.
  std::string name;
  Operation operation;
  std::optional<Order> order;  ///< Empty if it is computed, or passed in by a caller.
  Order failure;
  bool certain;  ///< If not, it may be a method of the user's that has the same name.

  auto operator<=>(const WrittenCall&) const = default;

  bool spans(const Position& position) const {
    return position.file == file && position.line >= first_line && position.line <= last_line &&
           (column == 0 || column == position.column);
  }
};

std::vector<WrittenCall> written_calls(const Tokens& tokens);

}  // namespace fencepost::checker
