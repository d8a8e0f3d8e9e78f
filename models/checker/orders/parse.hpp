// Runs fencepost-parser. Each function throws UsageError if that is missing or fails.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/checker/parser/records.hpp"

namespace fencepost::checker {

struct ParsedCalls {
  std::vector<WrittenCall> calls;  ///< With the files' names as the line markers give them.
  bool has_errors;                 ///< If so, some may be missing.
};

/// The operations outside system headers in `preprocessed`, which was made from `source` with `flags`.
ParsedCalls parse_calls(const std::string& preprocessed, const std::filesystem::path& source,
                        const std::vector<std::string>& flags);

/// For a file that does not compile: the calls that spell out their orders.
std::vector<WrittenCall> parse_spelled_calls(const std::filesystem::path& file);

/// Without comments and directives, and with the code of every branch of an #if.
std::vector<Token> parse_tokens(const std::filesystem::path& file);

}  // namespace fencepost::checker
