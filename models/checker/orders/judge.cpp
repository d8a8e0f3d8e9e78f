#include "models/checker/orders/judge.hpp"

#include <algorithm>

#include "models/checker/orders/callers.hpp"
#include "models/checker/report/explain.hpp"

namespace fencepost::checker {
namespace {

Status status_after(const auto& trials) {
  const auto any = [&](Verdict verdict) {
    return std::ranges::any_of(trials, [&](const auto& trial) { return trial.verdict == verdict; });
  };
  if (any(Verdict::kVerified)) return Status::kCanWeaken;
  return any(Verdict::kInconclusive) ? Status::kUnknown : Status::kNeeded;
}

}  // namespace

Judge::Judge(const Scenarios& scenarios, Model model, Dialect dialect, std::function<TimeLimit()> limit)
    : scenarios_(scenarios), model_(model), dialect_(std::move(dialect)), limit_(std::move(limit)) {
  for (const auto& scenario : scenarios) cheapest_first_.push_back(scenario.get());
  std::ranges::sort(cheapest_first_, {}, [](const Scenario* each) {
    return std::pair(each->as_written().results->executions.load(), each->source());
  });
}

Judge::Trial Judge::attempt(const Plan& plan) const {
  Trial trial{Verdict::kVerified, plan, nullptr, {}};
  for (Scenario* scenario : cheapest_first_) {
    // A scenario that is not verified as written proves nothing, and may reach any site in the part not searched.
    SearchResult result = scenario->as_written();
    if (result.verdict == Verdict::kVerified && scenario->is_affected_by(plan)) {
      result = scenario->searches().search(scenario->reorder(plan), model_, limit_());
      if (result.verdict == Verdict::kViolation || result.results->load_buffering.found) {
        return {Verdict::kViolation, plan, scenario, result};
      }
    }
    if (result.verdict != Verdict::kVerified) trial = {Verdict::kInconclusive, plan, scenario, result};
  }
  return trial;
}

/// Tries the orders one step below `from`, and stops at the first that passes.
std::vector<Judge::Trial> Judge::step_down(Change change, Order from, Plan given) const {
  std::vector<Trial> trials;
  given.push_back(std::move(change));
  for (const Order order : next_weaker(given.back().site.role, from)) {
    given.back().order = order;
    trials.push_back(attempt(given));
    if (trials.back().verdict == Verdict::kVerified) break;
  }
  return trials;
}

Judgement Judge::judge(const SourceSite& site, const Plan& given) const {
  if (site.order == Order::kRelaxed) return {site, Status::kRelaxed};
  std::vector<Trial> trials = step_down({site, site.order}, site.order, given);
  Judgement judgement{site, status_after(trials)};
  for (const Trial& trial : trials) {
    if (judgement.status == Status::kNeeded) judgement.evidence.push_back(evidence(trial));
    if (judgement.status == Status::kUnknown && trial.verdict == Verdict::kInconclusive) {
      judgement.cause = trial.scenario->source().string() + ": " + trial.result.cause;
    }
  }
  if (judgement.status == Status::kNeeded) judge_callers(judgement, given);
  while (status_after(trials) == Status::kCanWeaken) {
    judgement.suggested = trials.back().plan.back().order;
    trials = step_down({site, site.order}, *judgement.suggested, given);
  }
  return judgement;
}

Evidence Judge::evidence(const Trial& trial) const {
  Scenario& scenario = *trial.scenario;
  const Trace& trace = trial.result.results->trace;
  Evidence evidence{trial.plan.back().order, scenario.source(), trace.kind,
                    explain(trial.result, scenario.program(), dialect_), OnX86::kUnknown};
  // The scenario is verified as written, so it is correct on x86-64 for as long as it compiles to the same code.
  const bool same_code = std::ranges::all_of(trial.plan, same_code_on_x86, &Change::site);
  if ((same_code && model_ != Model::kSc) || trial.result.only_load_buffering) {
    evidence.on_x86 = OnX86::kHidden;
  } else if (trace.kind != FaultKind::kNone) {
    const TimeLimit limit = shorter(limit_(), 2 + 2 * scenario.search_seconds());
    evidence.on_x86 = ask_x86(trace, scenario.searches(), scenario.reorder(trial.plan), limit);
  }
  return evidence;
}

void Judge::judge_callers(Judgement& judgement, const Plan& given) const {
  const SourceSite& site = judgement.site;
  const Callers callers = callers_of(site, scenarios_);
  judgement.wrapper = callers.wrapper;
  for (const Position& caller : callers.positions) {
    const Change change{site, site.order, callers.level, caller};
    const bool alone = callers.positions.size() == 1;
    judgement.callers.push_back({caller, alone ? Status::kNeeded : status_after(step_down(change, site.order, given))});
  }
}

void Judge::reconcile(std::vector<Judgement>& judgements) const {
  Plan all;
  for (const Judgement& judgement : judgements) {
    if (judgement.suggested) all.push_back({judgement.site, *judgement.suggested});
  }
  if (attempt(all).verdict == Verdict::kVerified) return;

  // Every plan that is accepted here has passed as a whole, so the last one has.
  Plan accepted;
  for (Judgement& judgement : judgements) {
    if (!judgement.suggested) continue;
    accepted.push_back({judgement.site, *judgement.suggested});
    if (attempt(accepted).verdict == Verdict::kVerified) continue;
    accepted.pop_back();
    judgement = judge(judgement.site, accepted);
    judgement.given_suggestions = judgement.status == Status::kNeeded;
    if (judgement.suggested) accepted.push_back({judgement.site, *judgement.suggested});
  }
}

}  // namespace fencepost::checker
