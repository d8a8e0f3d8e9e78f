// Looks over each execution of an exhaustive search for what could make the search as a whole incomplete.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "models/checker/runtime/search/findings.hpp"

namespace fencepost::checker {

class Inspector {
 public:
  Inspector(Findings& findings, SearchAssumptions& assumptions) : findings_(findings), assumptions_(assumptions) {}

  /// The events before `first` have been seen before. This may run the program again, so it must come last.
  void inspect(const Graph& graph, EventId first);

 private:
  void note_contended_stores(const Graph& graph, EventId first);
  void look_for_failed_attempts(const Graph& graph);
  void look_for_load_buffering(const Graph& graph, EventId first);
  bool is_new(std::uint64_t fingerprint);

  Findings& findings_;
  SearchAssumptions& assumptions_;
  std::vector<BufferedLoad> races_;
  std::unordered_set<std::uint64_t> tried_;
};

}  // namespace fencepost::checker
