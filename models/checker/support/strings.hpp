// What the readers of assembly, source and tools' output share. Each view points into its argument.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace fencepost::checker {

inline constexpr std::string_view kBlanks = " \t\r";

inline bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

inline std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

inline std::string_view without_blanks(std::string_view text) {
  return without_indent(text.substr(0, text.find_last_not_of(kBlanks) + 1));
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The decimal number that the text begins with, if any.
inline std::optional<std::int64_t> leading_number(std::string_view text) {
  std::int64_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// Without their ends. The last need not have one.
inline std::vector<std::string_view> split_lines(std::string_view text, char end = '\n') {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find(end)));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

}  // namespace fencepost::checker
