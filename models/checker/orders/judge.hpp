// Decides by experiment whether an order is needed.
#pragma once

#include <functional>
#include <vector>

#include "models/checker/orders/judgement.hpp"
#include "models/checker/orders/scenario.hpp"

namespace fencepost::checker {

/// May be used from several threads.
class Judge {
 public:
  /// `limit` gives the time that the next search may take.
  Judge(const Scenarios& scenarios, Model model, Dialect dialect, std::function<TimeLimit()> limit);

  /// Weakens a reached site as far as it goes, on top of the changes in `given`.
  Judgement judge(const SourceSite& site, const Plan& given = {}) const;

  /// Takes back suggestions until the rest pass together.
  void reconcile(std::vector<Judgement>& judgements) const;

 private:
  /// kVerified if all scenarios pass. Otherwise one that fails or, if none does, one that is cut.
  struct Trial {
    Verdict verdict;
    Plan plan;
    Scenario* scenario;
    SearchResult result;
  };

  Trial attempt(const Plan& plan) const;
  std::vector<Trial> step_down(Change change, Order from, Plan given) const;
  Evidence evidence(const Trial& trial) const;
  void judge_callers(Judgement& judgement, const Plan& given) const;

  const Scenarios& scenarios_;
  std::vector<Scenario*> cheapest_first_;
  Model model_;
  Dialect dialect_;
  std::function<TimeLimit()> limit_;
};

}  // namespace fencepost::checker
