#include "models/checker/runtime/loops/assumptions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>

namespace fencepost::checker {
namespace {

class Assumptions : public testing::Test {
 protected:
  static constexpr Address kAddress = 0x1000;
  // The least evidence that refutes the assumption on rounds, one entry for each way of telling that they were left
  // out.
  static constexpr std::array<std::uint32_t, 6> kRefutations{
      kStoredInRound | kContended,
      kShared | kWrittenInRound,
      kShared | kReadInDropped | kOverwritten,
      kShared | kReadInCut | kLooselyWritten,
      kShared | kPlainlyReadInRound | kAtomicallyWritten,
      kShared | kAtomicallyWrittenInRound | kPlainlyRead,
  };

  std::unique_ptr<SearchAssumptions> search = std::make_unique<SearchAssumptions>();
};

TEST_F(Assumptions, EachRefutationCountsWhicheverPartComesLast) {
  Address address = kAddress;
  for (const std::uint32_t refutation : kRefutations) {
    for (std::uint32_t last = kShared; last < kSuspect; last <<= 1U) {
      if ((refutation & last) == 0) continue;
      address += 4;
      search->note(address, refutation & ~last);
      EXPECT_FALSE(search->refuted()) << refutation << " without " << last;
      search->note(address, last);
      EXPECT_TRUE(search->refuted()) << refutation;
      search->drop_refuted();
    }
  }
}

TEST_F(Assumptions, NoOtherCombinationOfEvidenceRefutes) {
  const auto address_for = [](std::uint32_t evidence) { return Address{evidence} / kShared * 4; };
  for (std::uint32_t evidence = 0; evidence < kSuspect; evidence += kShared) {
    search->note(address_for(evidence), evidence);
  }
  search->drop_refuted();
  for (std::uint32_t evidence = 0; evidence < kSuspect; evidence += kShared) {
    const bool refutes = std::ranges::any_of(kRefutations, [&](std::uint32_t all) { return (evidence & all) == all; });
    ASSERT_EQ(search->is_suspect(address_for(evidence)), refutes) << evidence;
  }
}

TEST_F(Assumptions, WhatWasGivenUpIsNotRefutedAgain) {
  search->note(kAddress, kRefutations[0]);
  EXPECT_FALSE(search->is_suspect(kAddress));
  search->start_again = true;
  search->drop_refuted();
  EXPECT_FALSE(search->start_again);
  EXPECT_TRUE(search->is_suspect(kAddress + 3));
  EXPECT_FALSE(search->is_suspect(kAddress + 4));
  for (const std::uint32_t refutation : kRefutations) search->note(kAddress, refutation);
  EXPECT_FALSE(search->refuted());
}

TEST_F(Assumptions, BytesAreSharedOnceASecondThreadAccessesThem) {
  Address address = kAddress;
  for (const auto& [first, second] : {std::pair<ThreadId, ThreadId>{0, 1}, {1, 0}, {63, 0}, {0, 63}}) {
    address += 4;
    search->note_access(address, first, kWrittenInRound);
    search->note_access(address, first, kOverwritten);
    EXPECT_FALSE(search->refuted());
    search->note_access(address, second, 0);
    EXPECT_TRUE(search->refuted());
    search->drop_refuted();
  }
}

TEST_F(Assumptions, NewEvidenceCountsOnBytesThatAreAlreadyShared) {
  search->note_access(kAddress, 1, kReadInDropped);
  search->note_access(kAddress, 2, kPlainlyRead);
  EXPECT_FALSE(search->refuted());
  search->note_access(kAddress, 2, kOverwritten);
  EXPECT_TRUE(search->refuted());
}

TEST_F(Assumptions, IdleRoundsAreKeptOnlyForTwoWaitersOrMore) {
  search->note_waiter(kAddress, 1);
  search->note_waiter(kAddress, 1);
  search->ask_for_rounds(kAddress, 2);
  search->ask_for_rounds(kAddress, 1);
  search->note_waiter(kAddress + 4, 2);
  search->ask_for_rounds(kAddress + 4, 5);
  EXPECT_FALSE(search->refuted());

  search->note_waiter(kAddress, 63);
  EXPECT_TRUE(search->refuted());
  EXPECT_EQ(search->rounds_to_keep(kAddress), 0);
  search->drop_refuted();
  EXPECT_EQ(search->rounds_to_keep(kAddress), 2);
  EXPECT_EQ(search->rounds_to_keep(kAddress + 4), 0);

  search->ask_for_rounds(kAddress, 2);
  EXPECT_FALSE(search->refuted());
  search->ask_for_rounds(kAddress, 3);
  EXPECT_TRUE(search->refuted());
}

}  // namespace
}  // namespace fencepost::checker
