// What fencepost-parser tells the command, as one line of text for each record.
#pragma once

#include <iomanip>
#include <istream>
#include <optional>
#include <ostream>
#include <string>

#include "models/checker/abi/trace.hpp"

namespace fencepost::checker {

/// The parser's exit status if the code that it was to read has errors. Its records may then be incomplete.
inline constexpr int kSourceHasErrors = 3;

/// A token of a file that has not been preprocessed.
struct Token {
  std::string text;
  int line = 0;
  bool is_punctuation = false;
};

/// An atomic operation in the source, whether or not any code was made for it.
struct WrittenCall {
  std::string file;
  int first_line = 0;
  int last_line = 0;
  int ordinal = 0;   ///< Tells apart the calls that start on one line.
  std::string name;  ///< Of the function or builtin, or kOperatorName.
  Operation operation = Operation::kLoad;
  std::optional<Order> order = {};  ///< Empty if it is computed, or passed in by a caller.
  Order failure = Order::kRelaxed;
  bool certain = false;  ///< If not, it may be a function of the user's that has the same name.
  /// Where the function is declared. Empty for a builtin, and if that depends on a template's arguments.
  std::string callee_file = {};
};

/// The name of an operation that is written as `flag = true`, `++count` or `if (flag)`.
inline constexpr const char* kOperatorName = "operator";

inline std::ostream& operator<<(std::ostream& out, const Token& token) {
  return out << std::quoted(token.text) << ' ' << token.line << ' ' << token.is_punctuation;
}

inline std::istream& operator>>(std::istream& in, Token& token) {
  return in >> std::quoted(token.text) >> token.line >> token.is_punctuation;
}

inline std::ostream& operator<<(std::ostream& out, const WrittenCall& call) {
  return out << std::quoted(call.file) << ' ' << call.first_line << ' ' << call.last_line << ' ' << call.ordinal << ' '
             << std::quoted(call.name) << ' ' << static_cast<int>(call.operation) << ' '
             << (call.order ? static_cast<int>(*call.order) : -1) << ' ' << static_cast<int>(call.failure) << ' '
             << call.certain << ' ' << std::quoted(call.callee_file);
}

inline std::istream& operator>>(std::istream& in, WrittenCall& call) {
  int operation = 0;
  int order = 0;
  int failure = 0;
  in >> std::quoted(call.file) >> call.first_line >> call.last_line >> call.ordinal >> std::quoted(call.name) >>
      operation >> order >> failure >> call.certain >> std::quoted(call.callee_file);
  call.operation = static_cast<Operation>(operation);
  call.order = order < 0 ? std::nullopt : std::optional(static_cast<Order>(order));
  call.failure = static_cast<Order>(failure);
  return in;
}

}  // namespace fencepost::checker
