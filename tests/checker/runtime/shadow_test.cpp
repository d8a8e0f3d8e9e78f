#include "models/checker/runtime/execution/shadow.hpp"

#include <gtest/gtest.h>

#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

class ShadowMemory : public testing::Test {
 protected:
  using enum AccessType;
  static constexpr Address kWord = layout::heap(0).begin;

  // No thread has synchronised with any other.
  bool clashes(ThreadId thread, AccessType type, std::uint8_t bytes = 0xff, Address word = kWord) {
    return shadow.access(word, bytes, type, {&nothing, 0, thread}, false) != nullptr;
  }
  void write_many_words() {
    for (Address word = 1; word <= 70'000; ++word) ASSERT_FALSE(clashes(0, kWrite, 0xff, kWord + 8 * word));
  }

  View nothing;
  GlobalsBackup globals;
  Shadow shadow{globals};
};

TEST_F(ShadowMemory, AnAccessIsOrderedOnceTheNextEventOfItsThreadIsSeen) {
  ASSERT_EQ(shadow.access(kWord, 0x0f, kWrite, {&nothing, 3, 1}, false), nullptr);
  View seen;
  seen.raise(1, 3);
  const Shadow::Record* earlier = shadow.access(kWord, 0x18, kRead, {&seen, 0, 2}, false);
  ASSERT_NE(earlier, nullptr);
  EXPECT_EQ(std::tuple(earlier->thread, earlier->epoch, earlier->bytes, earlier->type), std::tuple(1, 3, 0x0f, kWrite));
  seen.raise(1, 4);
  EXPECT_EQ(shadow.access(kWord, 0x18, kRead, {&seen, 0, 2}, false), nullptr);
}

TEST_F(ShadowMemory, AtomicsOfTwoSizesClashUntilAPlainWrite) {
  EXPECT_FALSE(clashes(0, kAtomicWrite));
  EXPECT_FALSE(clashes(0, kRead));
  EXPECT_TRUE(clashes(0, kAtomicRead, 0x0f));
  EXPECT_TRUE(clashes(0, kWideRead));
  EXPECT_FALSE(clashes(0, kWrite));
  EXPECT_FALSE(clashes(0, kAtomicRead, 0x0f));
}

TEST_F(ShadowMemory, AnAtomicReadKeepsItsSizeThroughAPlainRead) {
  EXPECT_FALSE(clashes(0, kAtomicRead));
  EXPECT_FALSE(clashes(0, kRead));
  EXPECT_TRUE(clashes(1, kAtomicRead, 0x0f));
}

TEST_F(ShadowMemory, ASavedStateIsLostWhenTheLogGrowsTooLong) {
  EXPECT_FALSE(shadow.can_go_back());
  save_state(shadow);
  EXPECT_TRUE(shadow.can_go_back());
  write_many_words();
  EXPECT_FALSE(shadow.can_go_back());
  EXPECT_TRUE(clashes(1, kRead, 0xff, kWord + 8));
}

TEST_F(ShadowMemory, TentativeChangesAreTakenBackHoweverManyTheyAre) {
  EXPECT_FALSE(clashes(0, kWrite));
  shadow.begin_tentative(true);
  write_many_words();
  shadow.take_back();
  for (Address word = 1; word <= 70'000; ++word) ASSERT_FALSE(clashes(1, kRead, 0xff, kWord + 8 * word));
  EXPECT_TRUE(clashes(1, kRead));
}

TEST_F(ShadowMemory, AWordThatTheProgramDoesNotOwnIsBackedUpBeforeAWrite) {
  std::array<std::uint64_t, 2> foreign{1, 2};
  EXPECT_FALSE(clashes(0, kWrite, 0xff, address_of(&foreign[0])));
  shadow.may_write(address_of(&foreign[1]));
  foreign = {3, 4};
  reset_state(globals);
  EXPECT_EQ(foreign, (std::array<std::uint64_t, 2>{1, 2}));
}

}  // namespace
}  // namespace fencepost::checker
