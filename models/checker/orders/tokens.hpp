// Splits C or C++ text into as much of its tokens as is needed to find calls.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fencepost::checker {

struct Token {
  std::string_view text;  ///< A name, a number, a literal, or one character of punctuation.
  const std::string* file;
  int line;
};

/// The tokens of the wanted files, without comments and directives. Follows a preprocessor's line markers.
/// `text` must outlive this.
class Tokens {
 public:
  using Wanted = std::function<bool(const std::string& file)>;

  Tokens(std::string_view text, const std::string& file, const Wanted& wanted);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  const std::vector<Token>& all() const { return tokens_; }
  const std::deque<std::string>& files() const { return files_; }

 private:
  std::vector<Token> tokens_;
  std::deque<std::string> files_;
};

}  // namespace fencepost::checker
