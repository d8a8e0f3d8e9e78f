#include "models/checker/runtime/loops/loop_window.hpp"

#include <numeric>
#include <ranges>

#include "tests/checker/runtime/pick.hpp"
#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

// Watches the events from `first` to before `end`. Each has a snapshot that is made from its index plus `salt`.
void watch_events(LoopWindow& window, int first, int end, int salt) {
  static const char byte = 0;
  window.begin_at(first);
  window.watched = true;
  window.first_watched = first;
  for (int index = first; index < end; ++index) {
    const auto mark = static_cast<unsigned>(index + salt);
    ThreadSnapshot& snapshot = window.new_snapshot(index);
    snapshot.fingerprint = mark;
    snapshot.stack.assign(mark % 50, static_cast<std::byte>(mark));
    snapshot.accesses = window.accesses.size();
    ASSERT_TRUE(window.log(address_of(&byte), 1, AccessType::kRead));
  }
}

void expect_events(LoopWindow& window, int first, int end, int salt) {
  ASSERT_EQ(window.oldest(), first);
  for (int index = first; index < end; ++index) {
    const auto mark = static_cast<unsigned>(index + salt);
    ASSERT_EQ(window.snapshot(index).fingerprint, mark);
    ASSERT_TRUE(window.snapshot(index).stack == std::vector(mark % 50, static_cast<std::byte>(mark)));
    ASSERT_EQ(window.accesses_since(window.snapshot(index)).size(), end - index);
  }
}

TEST(LoopWindow, HoldsThousandsOfEventsAndIsUsedAgain) {
  LoopWindow window;
  watch_events(window, 7, 5000, 0);
  expect_events(window, 7, 5000, 0);
  watch_events(window, 6000, 12'000, 1);
  expect_events(window, 6000, 12'000, 1);
}

TEST(LoopWindow, ALoadBringsBackAWindowThatHasSinceMovedOn) {
  LoopWindow window;
  watch_events(window, 7, 3000, 0);
  window.start = 10;
  const SavedState saved = save_state(window, 3000);
  watch_events(window, 4000, 4100, 17);
  load_state(window, saved, 3000);
  EXPECT_TRUE(window.watched);
  expect_events(window, 10, 3000, 0);
}

TEST(LoopWindow, AWindowThatIsNotWatchedHasNoSnapshotsToTransfer) {
  LoopWindow window;
  window.begin_at(5);
  const SavedState saved = save_state(window, 100);
  watch_events(window, 200, 210, 0);
  load_state(window, saved, 100);
  EXPECT_FALSE(window.watched);
  EXPECT_EQ(window.oldest(), 5);
  EXPECT_TRUE(window.accesses.empty());
}

TEST(LoopWindow, ANewBeginningAndAResetBothEmptyIt) {
  for (const bool resets : {false, true}) {
    LoopWindow window;
    watch_events(window, 7, 20, 0);
    window.checked_accesses = 3;
    resets ? reset_state(window, 20) : window.begin_at(20);
    EXPECT_FALSE(window.watched);
    EXPECT_EQ(window.oldest(), resets ? 0 : 20);
    EXPECT_EQ(window.checked_accesses, 0U);
    EXPECT_TRUE(window.accesses.empty());
  }
}

TEST(LoopWindow, TheLogStopsAtItsLimit) {
  const std::vector<Value> memory(LoopWindow::kMostAccesses - 1);
  LoopWindow window;
  EXPECT_TRUE(window.log(address_of(memory.data()), memory.size() * sizeof(Value), AccessType::kWrite));
  EXPECT_FALSE(window.log(address_of(memory.data()), 3, AccessType::kRead));  // It takes two entries.
  EXPECT_EQ(window.accesses.size(), LoopWindow::kMostAccesses);
  window.begin_at(1);
  EXPECT_TRUE(window.log(address_of(memory.data()), 3, AccessType::kRead));
}

TEST(LoopWindow, OnlyPlainWritesAreLoggedForUndoing) {
  using enum AccessType;
  const std::uint32_t word = 5;
  LoopWindow window;
  for (const AccessType type : {kRead, kWrite, kAtomicRead, kAtomicWrite, kWideRead, kWideWrite}) {
    ASSERT_TRUE(window.log(address_of(&word), 4, type));
    EXPECT_EQ(window.accesses.back().writes, type == kWrite);
    EXPECT_EQ(window.accesses.back().type, type);
  }
}

TEST(LoopWindow, AnAccessCoversThoseWithinIt) {
  const auto bytes = [](Address at, std::uint32_t size) { return LoggedAccess{0, at, size, false, AccessType::kRead}; };
  EXPECT_TRUE(bytes(8, 4).covers(bytes(8, 4)));
  EXPECT_TRUE(bytes(8, 4).covers(bytes(11, 1)));
  EXPECT_FALSE(bytes(8, 4).covers(bytes(11, 2)));
  EXPECT_FALSE(bytes(8, 4).covers(bytes(7, 2)));
}

RC_GTEST_PROP(LoopWindowProperty, TheLogHoldsEachByteWrittenOnceAndUndoesIt, ()) {
  std::vector<std::uint8_t> memory(100);
  std::iota(memory.begin(), memory.end(), 1);
  const std::vector before = memory;
  LoopWindow window;
  for (int writes = pick(1, 10); writes > 0; --writes) {
    const int offset = pick(0, 99);
    const auto size = pick<std::size_t>(0, 100 - offset);
    const std::size_t logged = window.accesses.size();
    const Address begin = address_of(memory.data() + offset);
    RC_ASSERT(window.log(begin, size, AccessType::kWrite));
    std::fill_n(memory.begin() + offset, size, 200 + writes);
    Address next = begin;
    for (const LoggedAccess& part : std::span(window.accesses).subspan(logged)) {
      RC_ASSERT(part.address == next);
      next += part.size;
    }
    RC_ASSERT(next == begin + size);
  }
  for (const LoggedAccess& part : std::views::reverse(window.accesses)) write_memory(part.address, part.size, part.old);
  RC_ASSERT(memory == before);
}

}  // namespace
}  // namespace fencepost::checker
