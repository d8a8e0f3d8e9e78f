// Checks the units of a JDK tree, or those that a patch touches.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/checker/orders/judgement.hpp"
#include "models/checker/report/check_report.hpp"

namespace fencepost::checker {

struct ReviewRequest {
  std::filesystem::path tree;
  std::vector<std::string> units;  ///< If empty, all.
  std::optional<std::string> base;
  std::vector<std::string> flags;
  SearchRequest search;  ///< Its jobs and its time limit are shared by all searches.
  Dialect dialect;
  std::function<void(const std::string&)> on_progress;
};

/// One scenario in one build. HotSpot's asserts catch faults, but their atomics and locks can also hide some.
struct ScenarioRun {
  static constexpr const char* kInterrupted = "interrupted";

  std::filesystem::path source;
  bool product;
  std::optional<CheckReport> report = {};  ///< Empty if it does not compile.
  std::string error = kInterrupted;

  Verdict verdict() const { return report ? report->result.verdict : Verdict::kInconclusive; }
  std::string name() const { return source.stem().string() + (product ? " (product)" : " (debug)"); }
};

struct UnitReview {
  std::string name;
  std::string skipped = {};  ///< Why it was not run.
  std::vector<ScenarioRun> runs = {};
  std::vector<std::string> assumptions = {};

  /// The run that decides the verdict. Of several counterexamples, the shortest. Not for a skipped unit.
  const ScenarioRun& worst() const;
  std::uint64_t executions() const;
};

struct Unreached {
  std::string file;
  std::set<int> lines;  ///< If empty, the whole file.
  std::string cause;
  bool in_hotspot;
};

struct Review {
  Verdict verdict;
  Model model;
  std::filesystem::path tree;
  std::vector<std::string> flags;  ///< The user's.
  std::string base;                ///< The commit compared with, if there is one.
  std::vector<UnitReview> units;
  std::vector<Judgement> orders;  ///< Of the changed lines.
  std::vector<Unreached> unreached;
  double seconds;

  std::uint64_t executions() const;
};

Review review(const ReviewRequest& request);

}  // namespace fencepost::checker
