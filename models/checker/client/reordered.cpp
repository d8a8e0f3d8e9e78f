#include "models/checker/client/reordered.hpp"

#include <algorithm>

namespace fencepost::checker {
namespace {

std::vector<std::uint64_t> key_of(const SearchRequest& request) {
  std::vector<std::uint64_t> key{static_cast<std::uint64_t>(request.model)};
  for (const auto& [site, order, failure] : request.reorderings) {
    key.insert(key.end(), site.pc.begin(), site.pc.end());
    key.push_back(static_cast<std::uint64_t>(site.operation));
    for (const Order each : {site.order, site.failure, order, failure}) key.push_back(static_cast<std::uint64_t>(each));
  }
  return key;
}

}  // namespace

std::span<const Site> sites_of(const Results& results) {
  return {results.sites.data(), std::min<std::size_t>(results.site_count, kMaxSites)};
}

SearchResult ReorderedProgram::search(const Reorder& reorder, Model model, TimeLimit limit) {
  const Stopwatch stopwatch;
  SearchRequest request = request_;
  request.model = model;
  request.record_sites = true;
  request.reorderings = reorderings(reorder);
  for (;;) {
    request.time_limit = stopwatch.rest_of(limit);
    SearchResult result = search_once(request);
    std::vector<Reordering> now = reorderings(reorder);
    if (now.size() == request.reorderings.size()) return result;
    request.reorderings = std::move(now);
  }
}

std::vector<Reordering> ReorderedProgram::reorderings(const Reorder& reorder) {
  const std::lock_guard lock(mutex_);
  std::vector<Reordering> changed;
  for (const Site& site : known_) {
    Reordering reordering{site, site.order, site.failure};
    reorder(reordering);
    if (reordering.order != site.order || reordering.failure != site.failure) changed.push_back(reordering);
  }
  return changed;
}

SearchResult ReorderedProgram::search_once(const SearchRequest& request) {
  const std::vector<std::uint64_t> key = key_of(request);
  std::unique_lock lock(mutex_);
  if (const auto found = settled_.find(key); found != settled_.end()) return found->second;
  lock.unlock();
  SearchResult result = checker::search(request);
  lock.lock();
  for (const Site& site : sites_of(*result.results)) {
    if (std::ranges::find(known_, site) == known_.end()) known_.push_back(site);
  }
  if (result.verdict != Verdict::kInconclusive) settled_.emplace(key, result);
  return result;
}

}  // namespace fencepost::checker
