// fencepost check: explores the executions of one program.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/driver/hardware.hpp"
#include "models/checker/driver/search.hpp"
#include "models/checker/report/finding.hpp"

namespace fencepost::checker {

struct CheckReport {
  Model model;
  SearchResult result;
  Finding finding;  ///< Empty if the verdict is `verified`.
  std::optional<OnX86> on_x86;
  std::string token;
  double compile_seconds = 0;
  double explore_seconds = 0;
  std::vector<std::string> assumptions = {};
};

/// Searches a built program, and explains the result.
CheckReport check(const SearchRequest& request, const Dialect& dialect, bool all_steps = false);

std::string to_text(const CheckReport& report);

struct CheckOptions {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags;
  SearchRequest search;  ///< Its program is set if that is already built.
  Dialect dialect;
  std::filesystem::path save;  ///< Where to keep a copy of the built program.
  std::filesystem::path graph;
  bool json = false;
  bool all_steps = false;
  bool gdb = false;
};

/// Builds, checks and prints. Returns the exit code.
int run_check(CheckOptions options);

}  // namespace fencepost::checker
