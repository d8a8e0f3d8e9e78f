// Searches a built program with other memory orders than it was written with.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "models/checker/client/search.hpp"
#include "models/checker/support/clock.hpp"

namespace fencepost::checker {

/// Changes the orders of a Reordering, which at first are those of its site.
using Reorder = std::function<void(Reordering&)>;

std::span<const Site> sites_of(const Results& results);

/// May be used from several threads.
class ReorderedProgram {
 public:
  explicit ReorderedProgram(SearchRequest request) : request_(std::move(request)) {}

  /// Applies `reorder` to every site that the search reaches. Sites are known only once they are reached, so this
  /// searches again for as long as it meets new ones that `reorder` changes.
  SearchResult search(const Reorder& reorder, Model model, TimeLimit limit);

 private:
  std::vector<Reordering> reorderings(const Reorder& reorder);
  SearchResult search_once(const SearchRequest& request);

  const SearchRequest request_;
  std::mutex mutex_;
  std::vector<Site> known_;
  std::map<std::vector<std::uint64_t>, SearchResult> settled_;  ///< By all that differs between requests.
};

}  // namespace fencepost::checker
