#include "models/checker/hotspot/changed_file.hpp"

#include <algorithm>
#include <initializer_list>

#include "models/checker/orders/parse.hpp"

namespace fencepost::checker {
namespace {

bool is_among(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, token) > 0;
}

/// A call, an assignment, arithmetic or a jump. Any operator with one of these characters counts, such as `+=` and
/// `->`.
bool is_action(const Token& token) {
  if (token.is_punctuation) return token.text.find_first_of("(=+-") != std::string::npos;
  return is_among(token.text, {"return", "break", "continue", "goto", "delete"});
}

bool any_was_run(const LinesRun& run, int first, int last) {
  return std::any_of(run.lower_bound(first), run.upper_bound(last), [](const auto& line) { return line.second; });
}

}  // namespace

ChangedFile::ChangedFile(const std::string& path, std::vector<Hunk> hunks) : hunks_(std::move(hunks)) {
  const std::vector<Token> tokens = parse_tokens(path);
  int depth = 0;  // Of the braces of a function's body.
  std::string_view previous;
  for (const Token& token : tokens) {
    if (statements_.empty() || statements_.back().end != 0) statements_.push_back({token.line, 0, 0, false});
    Statement& statement = statements_.back();
    statement.last = token.line;
    if (!is_among(token.text, {"{", "}", "else", "do"})) code_lines_.insert(token.line);
    if (token.text == "{" &&
        (depth > 0 || is_among(previous, {")", "}", "const", "volatile", "override", "noexcept"}))) {
      statement.acts |= depth++ == 0;
    }
    if (token.text == "}" && depth > 0) --depth;
    if (is_among(token.text, {";", "{", "}"})) statement.end = token.text[0];
    statement.acts |= depth > 0 && is_action(token);
    previous = token.text;
  }
}

std::vector<const ChangedFile::Statement*> ChangedFile::statements_in(int first, int count) const {
  std::vector<const Statement*> found;
  for (const Statement& statement : statements_) {
    if (statement.last >= first && statement.first < first + count) found.push_back(&statement);
  }
  return found;
}

bool ChangedFile::changes(int line) const {
  return std::ranges::any_of(hunks_, [&](const Hunk& hunk) {
    return std::ranges::any_of(statements_in(hunk.first, hunk.count),
                               [&](const Statement* each) { return each->first <= line && line <= each->last; });
  });
}

// A line with no code of its own goes with the rest of its statement.
bool ChangedFile::is_reached(int line, const LinesRun& run) const {
  if (!code_lines_.contains(line)) return true;
  if (run.contains(line)) return run.at(line);
  return std::ranges::all_of(statements_in(line, 1), [&](const Statement* statement) {
    return !statement->acts || any_was_run(run, statement->first, statement->last);
  });
}

// Code that was removed before this line was reached if the next statement of its block is, or else the one before.
// Returns the line of that statement if it is not, and otherwise 0.
int ChangedFile::unreached_beside(int removal, const LinesRun& run) const {
  auto beside = std::ranges::lower_bound(statements_, removal, {}, &Statement::last);
  while (beside != statements_.end() && beside->end == ';' && !beside->acts) ++beside;
  if (beside == statements_.end()) return 0;
  if (beside->end == '}' && beside != statements_.begin()) {
    const int closing = beside->last;
    --beside;
    if (beside->end == '{' && (beside->acts || run.contains(beside->last))) return closing;  // Nothing is left.
  }
  return !beside->acts || any_was_run(run, beside->first, beside->last) ? 0 : beside->first;
}

std::set<int> ChangedFile::unreached(const LinesRun& run) const {
  std::set<int> lines;
  for (const Hunk& hunk : hunks_) {
    const auto first = code_lines_.lower_bound(hunk.first);
    const auto end = code_lines_.lower_bound(hunk.first + hunk.count);
    std::copy_if(first, end, std::inserter(lines, lines.end()), [&](int line) { return !is_reached(line, run); });
    if (first == end && hunk.removes_code) lines.insert(unreached_beside(hunk.first, run));
  }
  lines.erase(0);
  return lines;
}

}  // namespace fencepost::checker
