#include "models/checker/parser/lines.hpp"

#include <algorithm>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {

SourceLines::SourceLines(const Unit& unit) : unit_(unit) {
  const std::string_view text = unit.text();
  if (!has(text, "R\"")) return;
  int excess = 0;
  for (const Lexeme& lexeme : unit.lexemes()) {
    const std::string_view spelling = text.substr(lexeme.begin, lexeme.end - lexeme.begin);
    if (spelling == "#" && leading_number(without_indent(text.substr(lexeme.end)))) {
      excess_from_[lexeme.end] = excess = 0;
    } else if (lexeme.kind == CXToken_Literal && has(spelling, "\n")) {
      excess_from_[lexeme.end] = excess += static_cast<int>(std::ranges::count(spelling, '\n'));
    }
  }
}

SourceLine SourceLines::at(std::size_t offset) const {
  SourceLine line = line_of(unit_.location_at(offset));
  line.number -= std::prev(excess_from_.upper_bound(offset))->second;
  return line;
}

}  // namespace fencepost::checker
