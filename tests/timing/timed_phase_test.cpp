#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>
#include <vector>

#include <fencepost/timing/timed_phase.hpp>

namespace fencepost {
namespace {

using namespace std::chrono_literals;

struct PhaseRecorder : EventSink {
  void phase_started(const PhaseEvent&) noexcept override { ++started; }
  void phase_ended(const PhaseEvent& event) noexcept override { ended.push_back(event); }

  unsigned started = 0;
  std::vector<PhaseEvent> ended;
};

TEST(TimedPhase, NestsAndRestoresItsParentWhenAnExceptionPasses) {
  PhaseRecorder sink;
  Timeline timeline(&sink);
  timeline.set_gc_id(7);
  {
    const TimedPhase gross(timeline, Phase::kFinalMarkGross);
    const TimedPhase pause(timeline, Phase::kFinalMark);
    const auto fail = [&] {
      const TimedPhase sub(timeline, Phase::kMarkObjects);
      EXPECT_EQ(timeline.current_phase(), Phase::kMarkObjects);
      throw std::runtime_error("heap failed");
    };
    EXPECT_THROW(fail(), std::runtime_error);
    EXPECT_EQ(timeline.current_phase(), Phase::kFinalMark);
  }
  EXPECT_EQ(timeline.current_phase(), Phase::kNone);
  ASSERT_EQ(sink.ended.size(), 3U);
  EXPECT_EQ(sink.started, 3U);
  const PhaseEvent &sub = sink.ended[0], &pause = sink.ended[1];
  EXPECT_TRUE(sub.in_pause && sub.level == 1 && sub.gc_id == 7);
  EXPECT_TRUE(pause.in_pause && pause.level == 0);
  EXPECT_TRUE(pause.start <= sub.start && sub.end <= pause.end);
}

TEST(TimedPhase, EndsOnceWhenFinishedEarly) {
  PhaseRecorder sink;
  Timeline timeline(&sink);
  Duration length{};
  {
    TimedPhase phase(timeline, Phase::kConcurrentMark);
    length = phase.finish();
    EXPECT_EQ(timeline.current_phase(), Phase::kNone);
  }
  ASSERT_EQ(sink.ended.size(), 1U);
  EXPECT_EQ(sink.ended[0].end - sink.ended[0].start, length);
  EXPECT_FALSE(sink.ended[0].in_pause);
}

TEST(TimedPhase, TwoTimelinesDoNotShareAPhase) {
  Timeline first;
  const Timeline second;
  const TimedPhase phase(first, Phase::kFull);
  std::thread([&] {
    EXPECT_EQ(first.current_phase(), Phase::kFull);
    EXPECT_EQ(second.current_phase(), Phase::kNone);
  }).join();
}

TEST(WorkerPhase, SummarisesOnlyTheWorkersThatRanInIt) {
  PhaseRecorder first, second;
  TeeSink both{&first, &second};
  Timeline timeline(&both);
  WorkerTimes times(4);
  times.add(2, 1h);
  {
    const WorkerPhase phase(timeline, Phase::kMarkObjects, times);
    times.add(0, 2ms);
    times.add(3, 3ms);
    times.add(3, 5ms);
  }
  const WorkerSummary summary = first.ended.at(0).workers.value();
  EXPECT_EQ(summary.workers, 2U);
  EXPECT_TRUE(summary.min == 2ms && summary.max == 8ms && summary.sum == 10ms);
  EXPECT_TRUE(summary.average() == 5ms && summary.spread() == 6ms);
  EXPECT_EQ(second.ended.size(), 1U);
  EXPECT_THROW(times.add(4, 1ms), std::out_of_range);
}

}  // namespace
}  // namespace fencepost
