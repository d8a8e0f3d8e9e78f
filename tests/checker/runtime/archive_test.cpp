#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

struct Archived {
  struct Defaulted {
    int value = -1;
    bool operator==(const Defaulted&) const = default;
  };

  int number = 0;
  Defaulted defaulted;
  std::vector<short> items;
  std::vector<int> log;
  std::array<char, 5> memory{};

  void transfer(auto& archive) {
    archive.values(number, defaulted);
    archive.items(items);
    archive.length(log);
    archive.memory({address_of(memory.data()), address_of(memory.data()) + memory.size()});
  }
  bool operator==(const Archived&) const = default;
};

Archived filled_in() { return {7, {8}, {1, 2, 3}, {4, 5}, {'a', 'b', 'c', 'd', 'e'}}; }

TEST(Archive, LoadsWhatWasSavedWhetherItemsGrewOrShrank) {
  Archived state = filled_in();
  const SavedState saved = save_state(state);
  EXPECT_EQ(state, filled_in());
  for (const std::size_t count : {0U, 1U, 3U, 100U}) {
    state = {1, {2}, std::vector<short>(count, 9), {4, 5, 6}, {}};
    load_state(state, saved);
    EXPECT_EQ(state, filled_in()) << count;
  }
}

TEST(Archive, LoadsEmptySequences) {
  Archived state;
  const SavedState saved = save_state(state);
  state = filled_in();
  load_state(state, saved);
  EXPECT_EQ(state, Archived{});
}

TEST(Archive, AResetGivesDefaultValuesAndLeavesMemoryAlone) {
  Archived state = filled_in();
  reset_state(state);
  Archived expected;
  expected.memory = filled_in().memory;
  EXPECT_EQ(state, expected);
}

TEST(Archive, WithTooLittleRoomItCountsAllAndWritesNothingBeyond) {
  constexpr std::byte kUntouched{0xee};
  Archived state = filled_in();
  const std::size_t needed = 2 * sizeof(int) + 2 * sizeof(std::size_t) + 3 * sizeof(short) + 5;
  for (std::size_t room = 0; room <= needed; ++room) {
    SavedState bytes(needed + 8, kUntouched);
    Archive<Transfer::kSave> archive{std::span(bytes).first(room)};
    state.transfer(archive);
    EXPECT_EQ(archive.size(), needed);
    EXPECT_EQ(std::ranges::count(std::span(bytes).subspan(room), kUntouched), needed + 8 - room) << room;
  }
}

}  // namespace
}  // namespace fencepost::checker
