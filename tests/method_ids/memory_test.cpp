// What the id table allocates, what it reuses, and what it does when memory, ids or generations run out.
#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <future>
#include <iostream>
#include <new>
#include <set>
#include <thread>
#include <vector>
#include "models/oracles/method_ids/fixtures.hpp"
#include "models/oracles/support/allocations.hpp"

namespace fencepost::method_ids_test {
namespace {

using testing::AllocationCounter;
using testing::FailingAllocations;

struct MethodIdMemory : ::testing::Test {
  void add(LoaderIds<Method>& to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      to.add(&method);
    }
  }

  MethodIdTable<Method> table;
  LoaderIds<Method> loader{table};
  Method method;
};

// Adds until the table has no more ids.
template <MethodIdSizes kSizes>
std::vector<MethodId> exhaust(LoaderIds<Method, kSizes>& loader, Method& method) {
  std::vector<MethodId> ids;
  try {
    for (;;) {
      ids.push_back(loader.add(&method));
    }
  } catch (const OutOfMethodIds&) {
    return ids;
  }
}

TEST_F(MethodIdMemory, AMillionIdsTakeUnderTenBytesEach) {
  const AllocationCounter counter;
  add(loader, 1'000'000);
  EXPECT_EQ(table.bytes(), sizeof table + counter.bytes());
  EXPECT_LT(table.bytes(), 10'000'000U);
  EXPECT_EQ(counter.frees(), 0U);
}

TEST_F(MethodIdMemory, ALoaderWithThreeMethodsTakesUnder160Bytes) {
  std::deque<LoaderIds<Method>> loaders;
  for (int i = 0; i < 20'000; ++i) {
    add(loaders.emplace_back(table), 3);
  }
  EXPECT_LT(table.bytes() / loaders.size() + sizeof loader, 160U);
}

TEST_F(MethodIdMemory, MemoryIsFlatOverLoadsAndUnloads) {
  add(loader, 300);
  const std::size_t bytes = table.bytes();
  const AllocationCounter counter;
  for (std::size_t round = 0; round < 100'000; ++round) {
    loader.clear();
    add(loader, round % 64);
  }
  EXPECT_EQ(table.bytes(), bytes);
  EXPECT_EQ(counter.allocations(), 0U);
  std::cout << "covered: 100,000 loads and unloads with no allocation\n";
}

TEST_F(MethodIdMemory, ALiveLoaderReusesDestroyedSlots) {
  std::vector<MethodId> ids(1000);
  add(loader, 1);
  const std::size_t bytes = table.bytes();
  for (int round = 0; round < 100; ++round) {
    for (MethodId& id : ids) {
      loader.destroy(id);
    }
    for (MethodId& id : ids) {
      id = round % 2 == 0 ? loader.add(&method) : loader.ensure(5).add(&method);
    }
  }
  EXPECT_EQ(loader.count(), ids.size() + 1);
  EXPECT_EQ(table.bytes(), bytes);
}

TEST_F(MethodIdMemory, LargeAndSmallLoadersReuseEachOthersBlocks) {
  add(loader, 80'000);
  const std::size_t bytes = table.bytes();
  loader.clear();
  {
    std::deque<LoaderIds<Method>> loaders;
    for (int i = 0; i < 10'000; ++i) {
      add(loaders.emplace_back(table), 7);
    }
  }
  add(loader, 70'000);
  EXPECT_EQ(table.bytes(), bytes);
}

TEST_F(MethodIdMemory, ThreadsThatComeAndGoStrandAtMostNineBlocks) {
  constexpr std::size_t kThreads = 40, kEach = 100;
  std::vector<std::thread> threads;  // Joined late, so that none takes over another's lane.
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    std::promise<void> done;
    threads.emplace_back([&] {
      add(loader, kEach);
      done.set_value_at_thread_exit();
    });
    done.get_future().wait();
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(loader.count(), kThreads * kEach);
  EXPECT_LE(table.bytes(), sizeof table + 4 * 37'000UL) << "4,000 ids and nine blocks fit four segments";
}

TEST_F(MethodIdMemory, AReservationsAddsAllocateNothing) {
  for (const std::size_t count : {1U, 7U, 8U, 1024U, 30'000U}) {
    auto reservation = loader.ensure(count);
    const std::size_t before = loader.count();
    add(loader, 5000);  // Others cannot take its room.
    const FailingAllocations no_memory;
    for (std::size_t i = 0; i < count; ++i) {
      reservation.add(&method);
    }
    EXPECT_EQ(loader.count(), before + 5000 + count);
  }
}

TEST_F(MethodIdMemory, OutOfMemoryAtEachAllocationLeavesTheTableWhole) {
  const Methods methods(20'000);
  std::vector<MethodId> ids(methods.pointers.size());
  {
    const FailingAllocations no_memory;
    EXPECT_THROW(loader.add(&method), std::bad_alloc);
  }
  const MethodId earlier = loader.add(&method);
  std::size_t failures = 0;
  for (bool added = false; !added;) {
    try {
      const FailingAllocations after_one(failures == 0 ? 0 : 1);
      loader.add_all(methods.pointers, ids);
      added = true;
    } catch (const std::bad_alloc&) {
      ASSERT_LT(++failures, 10U) << "each attempt should keep the memory that it got";
      ASSERT_EQ(loader.count(), 1U);
    }
  }
  EXPECT_GE(failures, 3U);
  EXPECT_EQ(table.resolve(earlier), &method);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ASSERT_EQ(table.resolve(ids[i]), methods[i]);
  }
}

TEST(MethodIdLimits, AFullTableSaysSoAndRecovers) {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  Method method;
  const std::vector<MethodId> ids = exhaust(loader, method);
  EXPECT_EQ(ids.size(), 11U);  // 16 slots, in blocks of 2, 4, 4, 4 and 2.
  EXPECT_EQ(sweep(table, 2), ids.size());
  loader.destroy(ids[4]);
  EXPECT_EQ(exhaust(loader, method).size(), 1U);
  loader.clear();
  EXPECT_EQ(exhaust(loader, method).size(), ids.size());
}

TEST(MethodIdLimits, AFailedReservationKeepsNothingFromOthers) {
  MethodIdTable<Method, kTiny> table;
  LoaderIds greedy(table);
  LoaderIds other(table);
  Method method;
  for (int i = 0; i < 3; ++i) {
    greedy.add(&method);  // Takes half the table, in blocks of 2, 2 and 4 slots.
  }
  EXPECT_THROW((void)greedy.ensure(14), OutOfMethodIds);
  EXPECT_THROW((void)greedy.ensure(SIZE_MAX), OutOfMethodIds);
  EXPECT_EQ(exhaust(other, method).size(), 5U);
  EXPECT_EQ(exhaust(greedy, method).size(), 2U);
}

constexpr MethodIdSizes kThreeGenerations{
    .first_block = 2, .largest_block = 8, .segment = 8, .segments = 1, .generations = 3};

TEST(MethodIdGenerations, ASlotRetiresAfterItsLastGeneration) {
  for (const bool by_unloading : {false, true}) {
    MethodIdTable<Method, kThreeGenerations> table;
    LoaderIds loader(table);
    Method method;
    std::multiset<MethodId> made;
    for (int round = 0; round < 5; ++round) {
      for (const MethodId id : exhaust(loader, method)) {
        made.insert(id);
        ASSERT_EQ(made.count(id), 1U);
        ASSERT_TRUE(by_unloading || loader.destroy(id));
      }
      if (by_unloading) {
        loader.clear();
      }
      EXPECT_EQ(sweep(table, 8), 0U);
    }
    EXPECT_EQ(made.size(), 5U * 3U);  // Blocks of 2, 4 and 2 slots.
  }
}

TEST(MethodIdGenerations, ARetiredSlotTakesOnlyOneSmallestBlockWithIt) {
  MethodIdTable<Method, kThreeGenerations> table;
  LoaderIds loader(table);
  Method method;
  for (int round = 0; round < 3; ++round) {
    loader.ensure(7).add(&method);
    loader.clear();
  }
  EXPECT_EQ(exhaust(loader, method).size(), 4U);  // Blocks of 2 and 4 slots are left.
}

TEST(MethodIdGenerations, TheDefaultGenerationDoesNotWrap) {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method method;
  MethodId last = MethodId::kNone;
  for (std::uint32_t made = 0; made < MethodIdSizes{}.generations; ++made) {
    const MethodId id = loader.add(&method);
    ASSERT_GT(id, std::exchange(last, id));
    ASSERT_TRUE(loader.destroy(id));
  }
  EXPECT_THROW(loader.add(&method), OutOfMethodIds);
  loader.clear();
  EXPECT_THROW(loader.add(&method), OutOfMethodIds);
  EXPECT_EQ(sweep(table, std::uint64_t{1} << 18), 0U);
  std::cout << "covered: one slot through all " << MethodIdSizes{}.generations << " generations\n";
}

}  // namespace
}  // namespace fencepost::method_ids_test
