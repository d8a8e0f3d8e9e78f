// All that is known of one program after its search: the verdict, its explanation, and what x86-64 would do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/checker/client/hardware.hpp"
#include "models/checker/client/search.hpp"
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

}  // namespace fencepost::checker
