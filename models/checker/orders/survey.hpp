// Judges every memory order that a set of scenarios uses.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "models/checker/orders/judgement.hpp"

namespace fencepost::checker {

struct SurveyRequest {
  std::vector<std::filesystem::path> sources;  ///< One scenario each.
  std::vector<std::string> flags;
  SearchRequest search;  ///< Its jobs and its time limit are shared by all searches.
  TimeLimit time_limit_each;
  Dialect dialect;
  std::function<bool(const Position&)> wanted;  ///< Which sites to judge. If empty, all of the user's.
  std::function<void(const std::string&)> on_progress;
  bool wanted_by_caller = false;  ///< Also judge the site in a thin wrapper that a wanted position calls.
};

/// A scenario as written.
struct ScenarioReport {
  std::filesystem::path source;
  SearchResult result;
  Finding finding;
};

struct Survey {
  Verdict verdict;  ///< Of the scenarios as written.
  Model model;
  std::vector<std::string> assumptions;
  std::vector<ScenarioReport> scenarios;
  std::vector<Judgement> sites;  ///< In source order.
  double compile_seconds;        ///< Summed over the scenarios.
  double seconds;
};

/// Throws UsageError if a scenario does not compile.
Survey survey(const SurveyRequest& request);

}  // namespace fencepost::checker
