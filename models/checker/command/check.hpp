// fencepost check: explores the executions of one program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/checker/report/check_report.hpp"

namespace fencepost::checker {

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
