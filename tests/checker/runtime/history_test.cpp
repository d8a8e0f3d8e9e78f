#include "models/checker/runtime/execution/history.hpp"

#include <map>

#include "tests/checker/runtime/pick.hpp"
#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

RC_GTEST_PROP(HistoryProperty, TellsWhatWasLastKnownBeforeEachEvent, ()) {
  History history;
  std::map<int, Mark> known_at;
  int epoch = 0;
  for (auto mark = pick<Mark>(1, 20); mark <= 20; ++mark) {
    if (pick(0, 4) == 4) {
      epoch = pick(0, epoch);
      history.forget_after(epoch);
      known_at.erase(known_at.upper_bound(epoch), known_at.end());
    } else {
      epoch += pick(0, 2);
      history.at(epoch).conditions = known_at[epoch] = mark;
    }
    Mark expected = kUnmarked;
    for (int count = 0; count <= epoch + 3; ++count) {
      RC_ASSERT(history.before(count).conditions == expected);
      if (known_at.contains(count)) expected = known_at[count];
    }
  }
}

TEST(History, ALoadAndAResetRestoreKnowledgeWritesAndReadings) {
  History history;
  history.at(1).conditions = 5;
  history.note_write(0, 8);
  history.count_reading(1);
  const SavedState saved = save_state(history);
  history.at(1).conditions = 6;
  history.at(2).conditions = 7;
  history.note_write(1, 9);
  history.count_reading(1);

  load_state(history, saved);
  EXPECT_EQ(history.before(9).conditions, 5U);
  EXPECT_EQ(history.written_by(0), 8U);
  EXPECT_EQ(history.written_by(1), kUnmarked);
  EXPECT_EQ(history.count_reading(1), 1);

  reset_state(history);
  EXPECT_EQ(history.before(9).conditions, kUnmarked);
  EXPECT_EQ(history.written_by(0), kUnmarked);
  EXPECT_EQ(history.count_reading(1), 0);
}

}  // namespace
}  // namespace fencepost::checker
