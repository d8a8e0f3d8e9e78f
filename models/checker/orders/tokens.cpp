#include "models/checker/orders/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <map>
#include <optional>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

/// Up to the first `end` or new line that no backslash escapes.
std::size_t escaped_length(std::string_view text, char end) {
  std::size_t at = 1;
  for (; at < text.size() && text[at] != end && text[at] != '\n'; ++at) {
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2U : 1U;
  }
  return std::min(at + 1, text.size());
}

/// The length of the token, comment or directive that starts `text`.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//") || text[0] == '#') return escaped_length(text, '\n');
  if (text[0] == '"' || text[0] == '\'') return escaped_length(text, text[0]);
  std::size_t at = 0;
  while (at < text.size() && (is_name_letter(text[at]) || (at > 0 && is_digit(text[0]) && text[at] == '\''))) ++at;
  if (at > 0 && at <= 3 && text.substr(at - 1).starts_with("R\"")) {
    const std::size_t open = length_through(text, "(", at);
    return length_through(text, ")" + std::string(text.substr(at + 1, open - at - 2)) + '"', open);
  }
  return std::max<std::size_t>(at, 1);
}

struct LineMarker {
  int line = 0;
  std::string file;
};

/// Reads `# 12 "name"`. Clang writes bytes beyond ASCII in octal.
std::optional<LineMarker> line_marker(std::string_view directive) {
  const std::size_t open = directive.find('"');
  if (open == std::string_view::npos || !directive.starts_with("# ") || !is_digit(directive[2])) return std::nullopt;
  LineMarker marker;
  std::from_chars(directive.data() + 2, directive.data() + open, marker.line);
  for (std::size_t at = open + 1; at + 1 < directive.size() && directive[at] != '"'; ++at) {
    unsigned code = static_cast<unsigned char>(directive[at]);
    if (code == '\\' && is_digit(directive[at + 1]) && at + 3 < directive.size()) {
      std::from_chars(&directive[at + 1], &directive[at + 3] + 1, code, 8);
      at += 3;
    } else if (code == '\\') {
      code = static_cast<unsigned char>(directive[++at]);
    }
    marker.file += static_cast<char>(code);
  }
  return marker;
}

}  // namespace

Tokens::Tokens(std::string_view text, const std::string& file, const Wanted& wanted) {
  std::map<std::string, const std::string*> entered;  // Null for a file that is not wanted.
  const auto enter = [&](const std::string& name) {
    const auto [entry, is_new] = entered.try_emplace(name);
    std::error_code missing;
    const std::string path = is_new ? std::filesystem::canonical(name, missing) : "";
    if (!path.empty() && wanted(path)) entry->second = &files_.emplace_back(path);
    return entry->second;
  };
  const std::string* current = enter(file);
  int line = 1;
  while (!text.empty()) {
    const bool skip_line = current == nullptr && text[0] != '#';
    const std::string_view token = text.substr(0, skip_line ? length_through(text, "\n", 0) : token_length(text));
    text.remove_prefix(token.size());
    const bool blank = std::isspace(static_cast<unsigned char>(token[0])) != 0;
    if (!skip_line && !blank && token[0] != '#' && !token.starts_with("//") && !token.starts_with("/*")) {
      tokens_.push_back({token, current, line});
    }
    line += static_cast<int>(std::ranges::count(token, '\n'));
    if (const auto marker = token[0] == '#' ? line_marker(token) : std::nullopt) {
      current = enter(marker->file);
      line = marker->line;
    }
  }
}

}  // namespace fencepost::checker
