#include "models/checker/orders/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "models/checker/orders/callers.hpp"
#include "models/checker/orders/judge.hpp"
#include "models/checker/orders/unreached.hpp"
#include "models/checker/report/explain.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/parallel.hpp"

namespace fencepost::checker {
namespace {

void in_parallel(const SurveyRequest& request, std::size_t count, std::string_view what,
                 const std::function<void(std::size_t)>& task) {
  run_tasks(request.search.jobs, count, [&](std::size_t index) {
    if (request.on_progress) request.on_progress(fmt::format("{} {} of {}", what, index + 1, count));
    task(index);
  });
}

/// The time limit starts with the first search.
class Budget {
 public:
  explicit Budget(const SurveyRequest& request) : request_(request) {}

  TimeLimit next_search() {
    std::call_once(started_, [this] { stopwatch_ = {}; });
    return shorter(stopwatch_.rest_of(request_.search.time_limit), request_.time_limit_each);
  }

 private:
  const SurveyRequest& request_;
  std::once_flag started_;
  Stopwatch stopwatch_;
};

/// Each with the function of Dialect::wrappers that it calls.
std::map<SourceSite, std::string> reached_sites(const Scenarios& scenarios) {
  std::map<SourceSite, std::string> sites;
  for (const auto& scenario : scenarios) {
    for (const Reached& reached : scenario->reached()) {
      for (const SourceSite& site : reached.sites()) sites.emplace(site, reached.origin.wrapper);
    }
  }
  return sites;
}

Verdict worst_verdict(const Scenarios& scenarios) {
  Verdict worst = Verdict::kVerified;
  for (const auto& scenario : scenarios) {
    const Verdict verdict = scenario->as_written().verdict;
    if (worst != Verdict::kViolation && verdict != Verdict::kVerified) worst = verdict;
  }
  return worst;
}

std::vector<Judgement> judge_sites(const SurveyRequest& request, const Scenarios& scenarios,
                                   const WrittenCalls& written, const Judge& judge) {
  const Verdict as_written = worst_verdict(scenarios);
  const auto is_wanted = [&](const SourceSite& site) { return !request.wanted || request.wanted(site.position); };
  const auto unjudged = [](const SourceSite& site) {
    return Judgement{.site = site, .cause = "not every scenario is verified as written"};
  };
  const std::map<SourceSite, std::string> reached = reached_sites(scenarios);
  std::vector<Judgement> judgements;
  for (const auto& [site, wrapper] : reached) {
    const bool by_caller = request.wanted_by_caller && is_called_from(site, scenarios, request.wanted);
    if (!is_wanted(site) && !by_caller) continue;
    judgements.push_back(site.order == Order::kRelaxed ? judge.judge(site) : unjudged(site));
  }
  if (as_written != Verdict::kViolation) {
    in_parallel(request, judgements.size(), "weakening site",
                [&](std::size_t index) { judgements[index] = judge.judge(judgements[index].site); });
    if (request.on_progress) request.on_progress("checking the suggestions together");
    judge.reconcile(judgements);
  }
  for (Judgement& judgement : judgements) {
    if (!reached.at(judgement.site).empty()) judgement.wrapper = reached.at(judgement.site);
  }
  for (const SourceSite& site : unreached_sites(scenarios, written)) {
    if (!is_wanted(site)) continue;
    judgements.push_back(as_written == Verdict::kVerified ? Judgement{site, Status::kUnreached} : unjudged(site));
  }
  std::ranges::sort(judgements, {}, &Judgement::site);
  return judgements;
}

}  // namespace

Survey survey(const SurveyRequest& request) {
  const Stopwatch stopwatch;
  Budget budget(request);
  const auto limit = [&] { return budget.next_search(); };
  SearchRequest each = request.search;
  each.jobs = 1;

  WrittenCalls written(request.flags, request.dialect);
  in_parallel(request, request.sources.size(), "reading scenario",
              [&](std::size_t index) { unless_interrupted([&] { written.read_scenario(request.sources[index]); }); });
  unless_interrupted([&] { written.read_remaining_files(request.search.jobs); });

  Scenarios scenarios(request.sources.size());
  in_parallel(request, scenarios.size(), "checking scenario", [&](std::size_t index) {
    scenarios[index] =
        std::make_unique<Scenario>(request.sources[index], request.flags, each, request.dialect, written, limit);
  });

  Survey result{worst_verdict(scenarios), each.model, request.dialect.assumptions, {}, {}, 0, 0};
  for (const auto& scenario : scenarios) {
    result.scenarios.push_back({scenario->source(), scenario->as_written(),
                                explain(scenario->as_written(), scenario->program(), request.dialect)});
    result.compile_seconds += scenario->compile_seconds();
  }
  result.sites = judge_sites(request, scenarios, written, Judge(scenarios, each.model, request.dialect, limit));
  if (result.verdict == Verdict::kVerified && interrupted()) result.verdict = Verdict::kInconclusive;
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace fencepost::checker
