#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <stdexcept>

#include <fencepost/collector/policy.hpp>

#include "tests/support/message_of.hpp"

namespace fencepost::testing {
namespace {

using std::chrono::seconds;

constexpr CollectorConfig kDefaults;

constexpr HeapUsage with_free(std::size_t free) { return {1000 - free, 1000}; }

// Records a collection of one second that ends by leaving `last`, after a gap.
void record_collection(Record& record, State last, seconds gap = seconds(5)) {
  const TimePoint start = record.last_end.value_or(TimePoint{}) + gap;
  record.collection_started(start, with_free(500));
  record.collection_ended(start + seconds(1), *find_transition(last, Event::kDone));
}

Record after_learning(seconds gap = seconds(5)) {
  Record record;
  for (int cycle = 0; cycle < 5; ++cycle) record_collection(record, State::kReset, gap);
  return record;
}

bool triggers(const CollectorConfig& config, const Record& record, std::size_t free) {
  return policy::trigger(config, record, with_free(free)).has_value();
}

TEST(Policy, ChoosesShutdownThenFailureThenRequestThenHeuristic) {
  const auto choose = [](Demand demand) { return policy::choose(kDefaults, {}, demand, with_free(0)); };
  EXPECT_EQ(choose({true, true, true, true, true})->event, Event::kShutdown);
  EXPECT_EQ(choose({false, true, false, true, true})->event, Event::kStartDegenerated);
  EXPECT_EQ(choose({false, true, true, true, true})->event, Event::kStartFull) << "it serves both";
  EXPECT_EQ(choose({false, true, true, true, true})->cause, Cause::kAllocationFailure);
  EXPECT_EQ(choose({false, false, true, true, true})->event, Event::kStartFull);
  EXPECT_EQ(choose({false, false, false, true, true})->cause, Cause::kExplicit);
  EXPECT_EQ(choose({.allocation = true})->cause, Cause::kHeuristic);
  EXPECT_FALSE(choose({}));
}

TEST(Policy, AdaptiveLearnsForFiveCyclesThenKeepsATenthFree) {
  Record record;
  for (int cycle = 0; cycle < 5; ++cycle) {
    EXPECT_FALSE(triggers(kDefaults, record, 700));
    EXPECT_TRUE(triggers(kDefaults, record, 699));
    record_collection(record, State::kReset);
  }
  EXPECT_FALSE(triggers(kDefaults, record, 100));
  EXPECT_TRUE(triggers(kDefaults, record, 99));
}

TEST(Policy, AdaptiveStartsWhenACycleWouldOutlastTheHeadroom) {
  Record record = after_learning();
  record.allocated(TimePoint{} + seconds(1), 100);
  record.allocated(TimePoint{} + seconds(1), 150);  // Too soon to be a sample.
  record.allocated(TimePoint{} + seconds(2), 400);
  // Rates of 100 and 300 give 200 + 1.8 * 100 bytes in a cycle of one second, and 50 are held back.
  EXPECT_FALSE(triggers(kDefaults, record, 431));
  EXPECT_TRUE(triggers(kDefaults, record, 429));
  record_collection(record, State::kDegeneratedReset);
  EXPECT_FALSE(triggers(kDefaults, record, 531));
  EXPECT_TRUE(triggers(kDefaults, record, 529));
}

TEST(Policy, TheOtherModes) {
  EXPECT_FALSE(triggers({.heuristic = Heuristic::kStatic}, {}, 100));
  EXPECT_TRUE(triggers({.heuristic = Heuristic::kStatic}, {}, 99));
  constexpr CollectorConfig kAggressive{.heuristic = Heuristic::kAggressive};
  EXPECT_TRUE(triggers(kAggressive, {}, 1000));
  EXPECT_TRUE(policy::should_evacuate(kAggressive, 0, 100));
  EXPECT_FALSE(policy::should_abbreviate(kAggressive, {100, 100}));
  constexpr CollectorConfig kPassive{.heuristic = Heuristic::kPassive};
  EXPECT_FALSE(triggers(kPassive, {}, 0));
  EXPECT_EQ(policy::choose(kPassive, {}, {.concurrent = true}, {})->event, Event::kStartFull);
}

TEST(Policy, PenaltyRisesWithPausesAndFallsWithSuccess) {
  Record record;
  record_collection(record, State::kReset);
  EXPECT_EQ(record.penalty_percent, 0U);
  record_collection(record, State::kDegeneratedReset);
  record_collection(record, State::kFull);
  record_collection(record, State::kReset);
  EXPECT_EQ(record.penalty_percent, 29U);
  for (int full = 0; full < 9; ++full) record_collection(record, State::kUpgradedFull);
  EXPECT_EQ(record.penalty_percent, 100U);
}

TEST(Policy, MoreThanThreeDegeneratedInARowBringAFullOne) {
  for (const State breaks_the_run : {State::kReset, State::kFull, State::kUpgradedFull}) {
    Record record;
    for (int run = 0; run < 4; ++run) {
      EXPECT_TRUE(policy::should_degenerate(kDefaults, record));
      record_collection(record, State::kDegeneratedReset);
    }
    EXPECT_FALSE(policy::should_degenerate(kDefaults, record));
    EXPECT_TRUE(policy::should_degenerate({.heuristic = Heuristic::kPassive}, record));
    record_collection(record, breaks_the_run);
    EXPECT_TRUE(policy::should_degenerate(kDefaults, record));
  }
  EXPECT_FALSE(policy::should_degenerate({.degenerate = false}, {}));
}

TEST(Policy, Thresholds) {
  EXPECT_FALSE(policy::should_abbreviate(kDefaults, {70, 100}));
  EXPECT_TRUE(policy::should_abbreviate(kDefaults, {71, 100}));
  EXPECT_FALSE(policy::should_evacuate(kDefaults, 24, 100));
  EXPECT_TRUE(policy::should_evacuate(kDefaults, 25, 100));
  EXPECT_TRUE(policy::made_progress(kDefaults, {with_free(0), with_free(10)}, 10));
  EXPECT_FALSE(policy::made_progress(kDefaults, {with_free(0), with_free(9)}, 5)) << "under 1% is free";
  EXPECT_FALSE(policy::made_progress(kDefaults, {with_free(500), with_free(509)}, 10)) << "no region was freed";
  EXPECT_FALSE(policy::made_progress(kDefaults, {with_free(500), with_free(400)}, 10));
}

TEST(Policy, FoldsUpdateRefsOnlyBackToBackWithRoomToSpare) {
  const auto folds = [](const Record& record, Cause cause = Cause::kHeuristic) {
    return policy::should_fold_update_refs(kDefaults, record, cause, 1000);
  };
  EXPECT_FALSE(folds({}));
  EXPECT_FALSE(folds(after_learning()));
  Record busy = after_learning(seconds(0));
  EXPECT_TRUE(folds(busy));
  EXPECT_FALSE(folds(busy, Cause::kExplicit));
  Record penalized = busy;
  record_collection(penalized, State::kDegeneratedReset, seconds(0));
  EXPECT_FALSE(folds(penalized));
  busy.concurrent_phase_ended(with_free(99));
  EXPECT_FALSE(folds(busy));
}

TEST(Policy, ASeriesForgetsAllButItsLastTenSamples) {
  Series series;
  series.add(1e9);
  for (int sample = 0; sample < 10; ++sample) series.add(2);
  EXPECT_EQ(series.mean_plus(1.8), 2);
}

TEST(Config, ABadSettingIsRefusedByName) {
  const auto refusal = [](const CollectorConfig& config) {
    return message_of<std::invalid_argument>([&] { validated(config); });
  };
  EXPECT_EQ(refusal({.workers = 0}), "CollectorConfig::workers must be from 1 to 1024");
  EXPECT_EQ(refusal({.spike_percent = 101}), "CollectorConfig::spike_percent must be at most 100");
  EXPECT_EQ(refusal({.deviations = NAN}), "CollectorConfig::deviations must be finite and not negative");
  EXPECT_EQ(refusal({.heuristic = static_cast<Heuristic>(4)}), "CollectorConfig::heuristic must be a Heuristic");
  EXPECT_EQ(refusal({.periodic_interval = seconds(-1)}), "CollectorConfig::periodic_interval must be from 0 to a year");
  EXPECT_EQ(refusal({.heuristic = Heuristic::kPassive, .periodic_interval = seconds(1)}),
            "CollectorConfig::periodic_interval must be 0 in passive mode");
  EXPECT_EQ(refusal({.phase_workers = {.full = 2}}),
            "CollectorConfig::phase_workers must be at most `workers` for each phase");
  EXPECT_EQ(refusal({}), "nothing was thrown");
}

}  // namespace
}  // namespace fencepost::testing
