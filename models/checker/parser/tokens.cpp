#include "models/checker/parser/tokens.hpp"

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

/// Whether the white space between two tokens has a line end that no backslash escapes.
bool ends_a_line(std::string_view gap) {
  for (std::size_t end = gap.find('\n'); end != std::string_view::npos; end = gap.find('\n', end + 1)) {
    if (!without_blanks(gap.substr(0, end)).ends_with('\\')) return true;
  }
  return false;
}

}  // namespace

std::vector<Token> tokens_in(const Unit& unit) {
  const std::string_view text = unit.text();
  std::vector<Token> tokens;
  std::size_t previous_end = 0;
  bool in_directive = false;
  for (const auto& [kind, begin, end, line] : unit.lexemes()) {
    if (ends_a_line(text.substr(previous_end, begin - previous_end))) in_directive = false;
    previous_end = end;
    const std::string_view spelling = text.substr(begin, end - begin);
    in_directive = in_directive || spelling == "#";
    if (in_directive || kind == CXToken_Comment) continue;
    tokens.push_back({std::string(spelling), line, kind == CXToken_Punctuation});
  }
  return tokens;
}

}  // namespace fencepost::checker
