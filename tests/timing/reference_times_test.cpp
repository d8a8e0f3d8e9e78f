#include <gtest/gtest.h>

#include <thread>

#include <fencepost/timing/reference_times.hpp>

namespace fencepost {
namespace {

using namespace std::chrono_literals;

// JDK-8269222
TEST(ReferenceTimes, SerialProcessingIsOneWorkerHoweverManyQueuesItWalks) {
  for (const bool parallel : {false, true}) {
    ReferenceTimes times(4);
    times.reset(parallel);
    for (unsigned queue = 0; queue < 3; ++queue) {
      const Stopwatch tracker = times.time_worker(ReferenceSubPhase::kNotifyWeak, queue);
    }
    EXPECT_EQ(times.workers(ReferenceSubPhase::kNotifyWeak).workers, parallel ? 3U : 1U);
    EXPECT_EQ(times.workers(ReferenceSubPhase::kNotifySoft).workers, 0U);
  }
}

TEST(ReferenceTimes, TrackersOfOneSlotAddUp) {
  ReferenceTimes times(1);
  {
    const Stopwatch total = times.time_total();
    for (int round = 0; round < 3; ++round) {
      const Stopwatch phase = times.time_phase(ReferencePhase::kKeepFinalAlive);
      const Stopwatch worker = times.time_worker(ReferenceSubPhase::kKeepFinalAlive, 0);
      if (round < 2) std::this_thread::sleep_for(1ms);
    }
  }
  const Duration worker = times.workers(ReferenceSubPhase::kKeepFinalAlive).sum;
  EXPECT_TRUE(worker >= 2ms);
  EXPECT_TRUE(times.phase(ReferencePhase::kKeepFinalAlive) >= worker);
  EXPECT_TRUE(times.total() >= times.phase(ReferencePhase::kKeepFinalAlive));
}

TEST(ReferenceTimes, ASubPhaseLastsAsLongAsItWasTimedOrElseAsItsSlowestWorker) {
  constexpr ReferenceSubPhase kWeak = ReferenceSubPhase::kNotifyWeak;
  ReferenceTimes times(2);
  times.reset(true);
  EXPECT_FALSE(times.sub_phase(kWeak));
  for (const unsigned queue : {0U, 1U}) (void)times.time_worker(kWeak, queue);
  EXPECT_TRUE(times.sub_phase(kWeak) == times.workers(kWeak).max);
  {
    const Stopwatch whole = times.time_sub_phase(kWeak);
    std::this_thread::sleep_for(times.workers(kWeak).max + 1ms);
  }
  EXPECT_TRUE(times.sub_phase(kWeak) > times.workers(kWeak).max);
  times.reset(true);
  EXPECT_FALSE(times.sub_phase(kWeak));
}

TEST(ReferenceTimes, ResetLeavesNothingOfTheLastCycle) {
  ReferenceTimes times(2);
  times.reset(true);
  {
    const Stopwatch total = times.time_total(), phase = times.time_phase(ReferencePhase::kNotifyPhantom);
    const Stopwatch balancing = times.time_balancing(ReferencePhase::kNotifyPhantom);
    const Stopwatch worker = times.time_worker(ReferenceSubPhase::kNotifyPhantom, 1);
  }
  times.add_discovered(ReferenceKind::kPhantom, 5);
  times.add_cleared(ReferenceKind::kPhantom, 2);
  times.add_cleared(ReferenceKind::kPhantom, 1);
  EXPECT_EQ(times.cleared(ReferenceKind::kPhantom), 3U);
  EXPECT_TRUE(times.balancing(ReferencePhase::kNotifyPhantom));

  times.reset(false);
  EXPECT_FALSE(times.parallel());
  EXPECT_TRUE(times.total() == 0ms && times.phase(ReferencePhase::kNotifyPhantom) == 0ms);
  EXPECT_FALSE(times.balancing(ReferencePhase::kNotifyPhantom));
  EXPECT_EQ(times.workers(ReferenceSubPhase::kNotifyPhantom).workers, 0U);
  EXPECT_EQ(times.discovered(ReferenceKind::kPhantom) + times.cleared(ReferenceKind::kPhantom), 0U);
}

}  // namespace
}  // namespace fencepost
