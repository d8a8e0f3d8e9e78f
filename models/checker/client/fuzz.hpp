// Fuzzes a built program in several processes, which share their finds through the corpus.
#pragma once

#include <string>

#include "models/checker/client/search.hpp"

namespace fencepost::checker {

/// The result is that of the first job to find a fault, with the counts of all.
SearchResult fuzz(const SearchRequest& request);

/// The shrunk input behind a violation that `fuzz` found.
std::string faulty_input(const SearchResult& result);

/// What one job is told. Its `inputs` have been copied to its `corpus`, as 0, 1, 2...
FuzzSettings fuzz_settings(const FuzzRequest& request);

}  // namespace fencepost::checker
