#include "models/checker/runtime/execution/arena.hpp"

#include <array>

#include "tests/checker/runtime/pick.hpp"
#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

struct SmallArena {
  alignas(256) std::array<char, 1024> bytes{};
  Range memory{address_of(bytes.data()), address_of(bytes.data()) + bytes.size()};
  Arena arena{memory};
};

TEST(Arena, IsUsedUpToTheGapAfterTheLastBlock) {
  SmallArena heap;
  EXPECT_EQ(heap.arena.allocate(993, 16), nullptr);
  ASSERT_NE(heap.arena.allocate(992, 16), nullptr);
  EXPECT_EQ(heap.arena.allocate(0, 16), nullptr);
}

TEST(Arena, RefusesSizesAndAlignmentsBeyondIt) {
  SmallArena heap;
  EXPECT_EQ(heap.arena.allocate(SIZE_MAX / 2, 16), nullptr);
  EXPECT_EQ(heap.arena.allocate(1, std::size_t{1} << 62U), nullptr);
  EXPECT_EQ(heap.arena.allocate(1, 16)->address, heap.memory.begin);
}

// The sizes are those that glibc's malloc_usable_size gives.
TEST(Arena, ABlockCouldHoldAnyRequestUpToItsUsableSize) {
  for (const auto& [size, usable] : {std::pair{0U, 24U}, {24U, 24U}, {25U, 40U}, {40U, 40U}, {100U, 104U}}) {
    SmallArena heap;
    const Block block = *heap.arena.allocate(size, 16);
    EXPECT_TRUE(block.could_hold(usable)) << size;
    EXPECT_FALSE(block.could_hold(usable + 1)) << size;
  }
}

TEST(Arena, BlocksAreUnpublishedUntilTheNextPublication) {
  SmallArena heap;
  const Address first = heap.arena.allocate(8, 16)->address;
  EXPECT_TRUE(heap.arena.is_unpublished(first));
  heap.arena.scrapped.push_back(*heap.arena.find(first));
  heap.arena.publish();
  const Address second = heap.arena.allocate(8, 16)->address;
  EXPECT_FALSE(heap.arena.is_unpublished(second - 1));
  EXPECT_TRUE(heap.arena.is_unpublished(second));
  EXPECT_FALSE(heap.arena.is_unpublished(second + 48));
  EXPECT_FALSE(heap.arena.is_unpublished(first - 1));
  EXPECT_TRUE(heap.arena.scrapped.empty());
}

TEST(Arena, ALoadRestoresBlocksAndTheirContents) {
  SmallArena heap;
  const Address first = heap.arena.allocate(8, 16)->address;
  heap.bytes[7] = 'a';
  const SavedState saved = save_state(heap.arena);

  heap.bytes[7] = 'b';
  heap.arena.find(first)->freed = true;
  heap.arena.freed.push_back(*heap.arena.find(first));
  heap.arena.publish();
  heap.arena.scrapped.push_back(*heap.arena.find(first));
  const Address second = heap.arena.allocate(8, 16)->address;
  load_state(heap.arena, saved);

  EXPECT_EQ(heap.bytes[7], 'a');
  EXPECT_FALSE(heap.arena.find(first)->freed);
  EXPECT_TRUE(heap.arena.freed.empty());
  EXPECT_TRUE(heap.arena.scrapped.empty());
  EXPECT_TRUE(heap.arena.is_unpublished(first));
  EXPECT_EQ(heap.arena.find(second), nullptr);
  EXPECT_EQ(heap.arena.allocate(8, 16)->address, second);
}

TEST(Arena, AfterAResetTheSameAddressesComeAgain) {
  SmallArena heap;
  heap.arena.allocate(100, 16)->freed = true;
  heap.arena.publish();
  reset_state(heap.arena);
  EXPECT_EQ(heap.arena.find(heap.memory.begin), nullptr);
  const Block block = *heap.arena.allocate(1, 16);
  EXPECT_EQ(block.address, heap.memory.begin);
  EXPECT_FALSE(block.freed);
  EXPECT_TRUE(heap.arena.is_unpublished(block.address));
}

RC_GTEST_PROP(ArenaProperty, BlocksAreAlignedApartAndFoundByEachOfTheirBytes, ()) {
  SmallArena heap;
  std::vector<Block> blocks;
  for (Address free = heap.memory.begin;;) {
    const auto size = pick<std::size_t>(0, 100);
    const std::size_t alignment = std::size_t{16} << pick(0, 3);
    const Block* block = heap.arena.allocate(size, alignment);
    if (block == nullptr) {
      RC_ASSERT(free + alignment + size + 48 > heap.memory.end);
      break;
    }
    RC_ASSERT((block->address % alignment == 0 && block->address >= free && block->size == size));
    free = block->address + size + 32;
    RC_ASSERT(free <= heap.memory.end);
    blocks.push_back(*block);
  }
  for (Address address = heap.memory.begin - 1; address <= heap.memory.end; ++address) {
    // A block's room goes on to the first multiple of 16 that leaves 32 bytes spare.
    const auto holder = std::ranges::find_if(
        blocks, [&](const Block& block) { return address - block.address < (block.size + 47) / 16 * 16; });
    const Block* found = heap.arena.find(address);
    RC_ASSERT((found != nullptr ? found->address : 0) == (holder != blocks.end() ? holder->address : 0));
  }
}

}  // namespace
}  // namespace fencepost::checker
