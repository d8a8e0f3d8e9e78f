#include "models/checker/parser/spelled.hpp"

#include <span>

#include "models/checker/parser/names.hpp"

namespace fencepost::checker {
namespace {

using TokenRange = std::span<const Token>;

/// `rest` starts after a call's "(". Returns nothing if that is never closed.
std::vector<TokenRange> split_arguments(TokenRange rest) {
  std::vector<TokenRange> arguments;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const std::string& text = rest[at].text;
    if (depth == 0 && (text == "," || text == ")")) {
      arguments.push_back(rest.subspan(begin, at - begin));
      if (text == ")") return arguments;
      begin = at + 1;
    }
    if (text == "(" || text == "[" || text == "{") ++depth;
    if (text == ")" || text == "]" || text == "}") --depth;
  }
  return {};
}

/// An argument that is one name, qualified or not, such as `std::memory_order::acquire`.
std::optional<Order> spelled_order(TokenRange argument) {
  std::string name;
  for (const Token& token : argument) {
    if (token.is_punctuation && token.text != "::") return std::nullopt;
    name += token.text;
  }
  const bool is_order = name.find("memory_order") != std::string::npos || name.starts_with("__ATOMIC_");
  return is_order ? order_named(argument.back().text) : std::nullopt;
}

}  // namespace

std::vector<WrittenCall> spelled_calls(const std::string& file, const std::vector<Token>& tokens) {
  std::vector<WrittenCall> calls;
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at + 1].text != "(") continue;
    const Token& name = tokens[at];
    const bool is_method = tokens[at - 1].text == "." || tokens[at - 1].text == "->";
    const auto function = is_method ? atomic_method(name.text) : atomic_free_function(name.text);
    if (!function) continue;

    const std::vector<TokenRange> arguments = split_arguments(TokenRange(tokens).subspan(at + 2));
    if (arguments.empty() || !spelled_order(arguments.back())) continue;
    std::vector<std::optional<Order>> orders{spelled_order(arguments.back())};
    if (function->operation == Operation::kCas && arguments.size() > function->values + 1) {
      orders.insert(orders.begin(), spelled_order(arguments[arguments.size() - 2]));
    }
    WrittenCall call{.file = file,
                     .first_line = name.line,
                     .last_line = arguments.back().back().line,
                     .name = name.text,
                     .operation = function->operation,
                     .certain = true};
    set_orders(call, orders);
    calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace fencepost::checker
