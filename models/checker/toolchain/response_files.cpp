#include "models/checker/toolchain/response_files.hpp"

#include <cctype>
#include <filesystem>

#include "models/checker/support/scratch.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

// By GCC's rules, which are not a shell's: nothing is expanded, and a backslash also escapes between quotes.
Words split_into_words(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    const bool separates = quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!in_word && !separates) words.emplace_back();
    in_word = !separates;
    if (letter == '\\' && index + 1 < text.size()) {
      words.back() += text[++index];
    } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != 0 ? '\0' : letter;
    } else if (in_word) {
      words.back() += letter;
    }
  }
  return words;
}

}  // namespace

Words with_response_files_read(const Words& flags, int depth) {
  constexpr int kDeepest = 16;
  Words all;
  for (const std::string& flag : flags) {
    if (!flag.starts_with('@') || !std::filesystem::is_regular_file(flag.substr(1))) {
      all.push_back(flag);
    } else if (depth == kDeepest) {
      throw UsageError("the response file " + flag.substr(1) + " includes itself");
    } else {
      all += with_response_files_read(split_into_words(contents(flag.substr(1))), depth + 1);
    }
  }
  return all;
}

}  // namespace fencepost::checker
