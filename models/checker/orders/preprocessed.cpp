#include "models/checker/orders/preprocessed.hpp"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

/// A line marker's name is a string literal, in which Clang writes the bytes beyond ASCII in octal.
std::string unescaped(std::string_view literal) {
  std::string name;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    unsigned code = static_cast<unsigned char>(literal[at]);
    if (code == '\\' && at + 1 < literal.size()) {
      const std::string_view escape = literal.substr(++at, 3);
      code = escape[0] == 't' ? '\t' : escape[0] == 'n' ? '\n' : static_cast<unsigned char>(escape[0]);
      if (std::from_chars(escape.begin(), escape.end(), code, 8).ec == std::errc()) at += 2;
    }
    name += static_cast<char>(code);
  }
  return name;
}

}  // namespace

Preprocessed::Preprocessed(std::string text) : text_(std::move(text)) {
  std::map<std::string_view, std::string> paths;
  // Empty if the line is no marker, or names no file: "<built-in>", or a line of a raw string that looks like one.
  const auto file_marked_by = [&](std::string_view line) -> std::string {
    const std::size_t open = line.find('"');
    if (!line.starts_with("# ") || !leading_number(line.substr(2)) || open == line.rfind('"')) return "";
    const auto [entry, is_new] = paths.try_emplace(line.substr(open + 1, line.rfind('"') - open - 1));
    std::error_code missing;
    if (is_new) entry->second = std::filesystem::canonical(unescaped(entry->first), missing);
    return entry->second;
  };

  std::string* code = nullptr;
  std::int64_t number = 0;
  for (const std::string_view line : split_lines(text_)) {
    if (std::string file = file_marked_by(line); !file.empty()) {
      code = &code_[file];
      number = *leading_number(line.substr(2));
      const auto begin = static_cast<std::size_t>(line.data() - text_.data());
      const std::size_t system_flags = std::min(line.find(" 3", line.rfind('"')), line.size());
      markers_.push_back({std::move(file), begin + system_flags, begin + line.size()});
      continue;
    }
    if (code != nullptr && !without_blanks(line).empty()) *code += fmt::format("{} {}\n", number, line);
    ++number;
  }
}

std::string Preprocessed::focused_on(const std::set<std::string>& files) const {
  std::string focused;
  std::size_t copied = 0;
  for (const Marker& marker : markers_) {
    focused.append(text_, copied, marker.system_flags - copied);
    if (!files.contains(marker.file)) focused += " 3";
    copied = marker.end;
  }
  return focused.append(text_, copied);
}

}  // namespace fencepost::checker
