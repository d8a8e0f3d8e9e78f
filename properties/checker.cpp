// The checker's engine, against an enumerator that makes no reduction, on random scripts.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <iostream>

#include "models/checker/engine/sampler.hpp"
#include "models/oracles/checker/enumerator.hpp"
#include "models/oracles/checker/interpreter.hpp"
#include "models/oracles/checker/random_script.hpp"
#include "models/oracles/checker/script_source.hpp"

namespace fencepost::testing::checker {
namespace {

constexpr std::size_t kMostRuns = 3000;
constexpr std::size_t kMostPartialExecutions = 5'000;

template <class T>
T draw() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<T>());
}

Script draw_script() {
  Script script = ScriptMaker(draw<std::array<std::uint8_t, kScriptBytes>>(), false).make();
  RC_LOG() << source_of({&script, 1});
  return script;
}

/// RapidCheck's default of 100 cases is too few for so many kinds of script, so its parameters are multiplied.
template <class Property>
void check_times(int times, Property property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess *= times;
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

TEST(ExplorerProperties, FindsExactlyWhatTheAxiomsAllow) {
  std::map<std::string, int> scripts;
  check_times(10, [&] {
    const Script script = draw_script();
    Interpreter program(script, draw<bool>());
    const std::optional<Behaviours> found = explore(program, script.model, kMostRuns);
    RC_PRE(found.has_value());
    const std::optional<Behaviours> allowed =
        enumerate_to_match(script, *found, draw<bool>() ? 2 : 1, kMostPartialExecutions);
    RC_PRE(allowed.has_value());
    const std::string lost = allowed->beyond(*found);
    const std::string invented = found->beyond(*allowed);
    RC_ASSERT(lost == "");
    RC_ASSERT(invented == "");
    if (!script.has_loops) RC_ASSERT(found->outcomes == allowed->outcomes);
    ++scripts["all"];
    scripts["loops"] += static_cast<int>(script.has_loops);
    for (const std::string& fault : found->faults) ++scripts[fault];
  });
  std::cout << fmt::format("covered: {} scripts against the axioms ({} loop, {} can deadlock, {} can livelock)\n",
                           scripts["all"], scripts["loops"], scripts["deadlock"], scripts["livelock"]);
}

// A worker is a copy of its parent. The search is deterministic, so running it again up to the split makes one.
Behaviours share_of(Interpreter& program, Model model, unsigned worker, unsigned splits, unsigned interval) {
  unsigned runs = 0;
  Behaviours found = explore_once(program, model, [&](engine::Explorer& explorer, Behaviours& so_far) {
    if (splits == 0 || ++runs % interval != 0 || !explorer.can_split()) return true;
    explorer.keep_half(worker % 2 == 1);
    if (worker % 2 == 1) so_far = {};
    worker /= 2;
    --splits;
    return true;
  });
  return worker == 0 ? found : Behaviours{};
}

TEST(ExplorerProperties, SplittingLosesAndRepeatsNothing) {
  int shared = 0;
  check_times(5, [&] {
    const Script script = draw_script();
    Interpreter program(script, draw<bool>());
    const std::optional<Behaviours> whole = explore(program, script.model, kMostRuns);
    RC_PRE(whole.has_value());
    constexpr unsigned kSplits = 3;
    const unsigned interval = 1 + draw<unsigned>() % 7;
    Behaviours sum;
    int busy = 0;
    for (unsigned worker = 0; worker < 1U << kSplits; ++worker) {
      Behaviours share = share_of(program, script.model, worker, kSplits, interval);
      busy += static_cast<int>(share != Behaviours{});
      for (const auto& [outcome, executions] : share.outcomes) sum.outcomes[outcome] += executions;
      sum.faults.merge(share.faults);
    }
    RC_ASSERT(sum.outcomes == whole->outcomes);
    RC_ASSERT(sum.faults == whole->faults);
    shared += static_cast<int>(busy > 1);
  });
  EXPECT_GT(shared, 0);
  std::cout << "covered: " << shared << " searches split between workers\n";
}

TEST(SamplerProperties, YieldsOnlyWhatTheAxiomsAllowAndReplaysIt) {
  constexpr int kSamples = 30;
  int samples = 0;
  check_times(3, [&] {
    const Script script = draw_script();
    Interpreter program(script, draw<bool>());
    engine::PriorityChooser chooser(draw<std::uint64_t>());
    engine::Graph graph;
    engine::Sampler sampler(program, graph, script.model);
    Behaviours sampled;
    Behaviours replayed;
    for (int i = 0; i < kSamples; ++i) {
      const engine::Run run = sampler.sample(chooser);
      program.judge(graph, run, sampled);
      if (run == engine::Run::kEnded) program.judge(graph, sampler.replay(record(graph, graph.size())), replayed);
    }
    const std::optional<Behaviours> allowed = enumerate_to_match(script, sampled, 1, kMostPartialExecutions);
    RC_PRE(allowed.has_value());
    const std::string invented = sampled.beyond(*allowed) + replayed.beyond(*allowed);
    const std::string not_replayed = sampled.beyond(replayed);
    RC_ASSERT(invented == "");
    RC_ASSERT(not_replayed == "");
    samples += kSamples;
  });
  std::cout << "covered: " << samples << " sampled executions\n";
}

}  // namespace
}  // namespace fencepost::testing::checker
