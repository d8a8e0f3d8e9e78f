// Finds the source lines that some execution of a scenario runs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "models/checker/client/search.hpp"

namespace fencepost::checker {

/// Whether each line that has code was run.
using LinesRun = std::map<int, bool>;
using Coverage = std::map<std::string, LinesRun>;

/// Builds the scenario without optimization, so that each statement keeps code of its own, and searches that.
/// A search that is cut short can only leave lines out.
Coverage measure_coverage(const std::filesystem::path& source, std::vector<std::string> flags, SearchRequest request);

void merge(Coverage& into, const Coverage& more);

}  // namespace fencepost::checker
