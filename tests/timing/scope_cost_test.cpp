#include <gtest/gtest.h>

#include <fencepost/timing/timed_phase.hpp>

#include "models/oracles/support/allocations.hpp"

namespace {
thread_local unsigned clock_reads = 0;
}

// The linker sends this program's calls of steady_clock::now() here.
extern "C" long __real__ZNSt6chrono3_V212steady_clock3nowEv();
extern "C" long __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  ++clock_reads;
  return __real__ZNSt6chrono3_V212steady_clock3nowEv();
}

namespace fencepost {
namespace {

TEST(TimedPhase, WithNoSinkReadsTheClockTwiceAndAllocatesNothing) {
  Timeline timeline;
  const testing::AllocationCounter counter;
  const unsigned before = clock_reads;
  TimedPhase(timeline, Phase::kDegenerated, "a detail too long for a short string").record_heap({1, 2}, {1, 2});
  EXPECT_EQ(clock_reads - before, 2U);
  EXPECT_EQ(counter.allocations(), 0U);
}

}  // namespace
}  // namespace fencepost
