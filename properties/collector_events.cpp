// Every property of the collector, over random sequences of events; and the laws of its policy.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <iostream>
#include <vector>

#include <fencepost/collector/policy.hpp>

#include "models/oracles/collector/script.hpp"

namespace fencepost::testing {
namespace {

TEST(CollectorEvents, KeepEveryPropertyAndReachEveryTransition) {
  constexpr int kScriptsPerCase = 25;
  TransitionSet taken;
  int scripts = 0;
  const auto byte = rc::gen::resize(100, rc::gen::arbitrary<std::uint8_t>());
  // Shrinking so many bytes would take minutes. The fuzz target reads the same scripts, and minimises a failing one.
  const auto script = rc::gen::noShrink(rc::gen::container<std::vector<std::uint8_t>>(400, byte));
  EXPECT_TRUE(rc::check([&] {
    for (int index = 0; index < kScriptsPerCase; ++index, ++scripts) {
      RC_ASSERT(run_script(*script, taken) == "");
    }
  }));
  for (std::size_t row = 0; row < kTransitions.size(); ++row) {
    EXPECT_TRUE(taken[row]) << name_of(kTransitions[row].from) << " on " << name_of(kTransitions[row].event);
  }
  std::cout << "covered: 8 properties over " << scripts << " event sequences, " << taken.count() << " of "
            << taken.size() << " transitions\n";
}

RC_GTEST_PROP(CollectorPolicy, LessRoomNeverWithdrawsATrigger, ()) {
  constexpr std::size_t kCapacity = 1000;
  const CollectorConfig config{.heuristic = static_cast<Heuristic>(*rc::gen::inRange(0, 4))};
  Record record;
  record.counters.concurrent = *rc::gen::inRange(0U, 10U);
  record.penalty_percent = *rc::gen::inRange(0U, 80U);
  record.cycle_seconds.add(*rc::gen::inRange(0, 10));
  record.bytes_per_second.add(*rc::gen::inRange(0, 200));
  const auto used = *rc::gen::inRange<std::size_t>(0, kCapacity);
  const bool before = policy::trigger(config, record, {used, kCapacity}).has_value();
  record.penalty_percent += *rc::gen::inRange(0U, 20U);
  const auto more_used = *rc::gen::inRange<std::size_t>(used, kCapacity + 1);
  RC_ASSERT(!before || policy::trigger(config, record, {more_used, kCapacity}).has_value());
}

}  // namespace
}  // namespace fencepost::testing
