#include "models/checker/runtime/execution/virtual_clock.hpp"

#include <map>

#include "tests/checker/runtime/pick.hpp"
#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

RC_GTEST_PROP(VirtualClockProperty, TellsTheLastTimeReachedBeforeEachEvent, ()) {
  VirtualClock clock;
  std::map<int, Nanoseconds> time_at;
  int epoch = 0;
  for (Nanoseconds time = pick(1, 20); time <= 20; ++time) {
    if (pick(0, 4) == 4) {
      epoch = pick(0, epoch);
      clock.forget_after(epoch);
      time_at.erase(time_at.upper_bound(epoch), time_at.end());
    } else {
      epoch += pick(0, 2);
      clock.advance_to(time, epoch);
      time_at[epoch] = time;
    }
    Nanoseconds expected = 0;
    for (int count = 0; count <= epoch + 3; ++count) {
      RC_ASSERT(clock.before(count) == expected);
      if (time_at.contains(count)) expected = time_at[count];
    }
  }
}

TEST(VirtualClock, ReadingsAtOnePlaceTakeEverLongerUpToALimit) {
  VirtualClock clock;
  EXPECT_EQ(clock.tick(1, 0), 1000);
  for (Nanoseconds length = 1000; length <= Nanoseconds{1000} << 30U; length *= 8) EXPECT_EQ(clock.tick(1, 0), length);
  for (int reading = 0; reading < 300; ++reading) ASSERT_EQ(clock.tick(1, 0), Nanoseconds{1000} << 30U);
  EXPECT_EQ(clock.tick(2, 0), 1000);
}

TEST(VirtualClock, ALoadAndAResetRestoreTimesAndReadings) {
  VirtualClock clock;
  clock.advance_to(5, 1);
  clock.tick(1, 10);
  clock.tick(1, 20);
  const SavedState saved = save_state(clock);
  clock.advance_to(6, 1);
  clock.advance_to(7, 2);
  clock.tick(1, 30);

  load_state(clock, saved);
  EXPECT_EQ(clock.before(9), 5);
  EXPECT_EQ(clock.last_site(), 20U);
  EXPECT_EQ(clock.tick(1, 40), 8000);

  reset_state(clock);
  EXPECT_EQ(clock.before(9), 0);
  EXPECT_EQ(clock.last_site(), 0U);
  EXPECT_EQ(clock.tick(1, 40), 1000);
}

}  // namespace
}  // namespace fencepost::checker
