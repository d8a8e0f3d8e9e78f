// Turns what a search found into a Finding.
#pragma once

#include <filesystem>

#include "models/checker/client/search.hpp"
#include "models/checker/report/finding.hpp"

namespace fencepost::checker {

/// The counterexample of a violation, or where and why a search was inconclusive. Reads the program's debug
/// information only if there is a place to name. Unless `all_steps`, a long execution is shortened.
Finding explain(const SearchResult& result, const std::filesystem::path& program, const Dialect& dialect,
                bool all_steps = false);

}  // namespace fencepost::checker
