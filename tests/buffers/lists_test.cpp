#include <gtest/gtest.h>

#include <cstdint>
#include <new>
#include <set>
#include <utility>
#include <vector>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>
#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

#include "models/oracles/support/allocations.hpp"

namespace fencepost::testing {
namespace {

using IntList = FreeList<int, 2>;
using Handles = std::vector<IntList::Handle>;

template <class Source>
Handles allocate_many(Source& source, std::size_t count) {
  Handles handles;
  while (handles.size() < count) handles.push_back(source.allocate());
  return handles;
}

std::multiset<int> entries_of(const BufferChain<int, 2>& chain) {
  std::multiset<int> entries;
  chain.for_each([&](int entry) { entries.insert(entry); });
  return entries;
}

TEST(ChunkBuffer, HoldsSixtyFourTypedEntriesByDefault) {
  struct Pair {
    void* object;
    double weight;
  };
  FreeList<Pair> list;
  const auto buffer = list.allocate();
  EXPECT_TRUE(buffer->empty());
  while (!buffer->full()) buffer->push({nullptr, static_cast<double>(buffer->size())});
  EXPECT_EQ(buffer->size(), 64U);
  EXPECT_EQ(buffer->begin()->weight, 0);
  EXPECT_EQ(buffer->pop().weight, 63);
  EXPECT_EQ(buffer->end() - buffer->begin(), 63);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.get()) % kBufferAlignment, 0U);
}

TEST(FreeList, ADroppedHandleIsReusedEmpty) {
  IntList list;
  auto first = list.allocate();
  first->push(1);
  const auto* const address = first.get();
  first.reset();
  const auto second = list.allocate();
  EXPECT_EQ(second.get(), address);
  EXPECT_TRUE(second->empty());
  EXPECT_EQ(list.buffer_count(), 1U);
}

TEST(FreeList, RefusesToPassItsLimitAndRecovers) {
  EXPECT_THROW(IntList(0).reserve(1), std::bad_alloc);
  IntList list(3);
  Handles handles = allocate_many(list, 3);
  EXPECT_THROW(handles.push_back(list.allocate()), std::bad_alloc);
  handles.pop_back();
  EXPECT_NE(list.allocate(), nullptr);
  EXPECT_EQ(list.buffer_count(), 3U);
}

TEST(FreeList, AFailureAtAnyAllocationLeaksNothing) {
  // Nine buffers need four blocks of the table.
  for (std::size_t successes = 0; successes < 9 + 4; ++successes) {
    const AllocationCounter counter;
    {
      IntList list;
      {
        const FailingAllocations failing(successes);
        EXPECT_THROW(list.reserve(9), std::bad_alloc);
      }
      list.reserve(9);
      EXPECT_EQ(list.trim(), 9U);
    }
    EXPECT_EQ(counter.allocations(), counter.frees()) << successes;
  }
}

TEST(FreeList, TrimGivesAllMemoryBack) {
  IntList list;
  const AllocationCounter counter;
  list.reserve(1000);
  EXPECT_EQ(list.trim(10), 990U);
  EXPECT_EQ(list.trim(20), 0U);
  EXPECT_EQ(list.trim(), 10U);
  EXPECT_EQ(counter.allocations(), counter.frees());
}

TEST(FreeList, BuffersInUseSurviveATrim) {
  IntList list;
  Handles handles = allocate_many(list, 100);
  handles.erase(handles.begin(), handles.end() - 2);
  handles.back()->push(7);
  EXPECT_EQ(list.trim(1), 97U);
  EXPECT_EQ(*handles.back()->begin(), 7);
  handles.clear();
  std::set<const void*> distinct;
  for (const auto& handle : allocate_many(list, 3)) distinct.insert(handle.get());
  EXPECT_EQ(distinct.size(), 3U);
  EXPECT_EQ(list.buffer_count(), 3U);
}

TEST(BufferCache, HoldsAtMostTwoBatchesAndFlushesAtItsEnd) {
  IntList list;
  {
    BufferCache cache(list, 4);
    for (auto& handle : allocate_many(cache, 100)) cache.release(std::move(handle));
    EXPECT_EQ(list.trim(), 92U);
  }
  EXPECT_EQ(list.trim(), 8U);
}

TEST(BufferCache, ABatchSizeOfZeroCountsAsOne) {
  IntList list;
  BufferCache cache(list, 0);
  for (auto& handle : allocate_many(cache, 5)) cache.release(std::move(handle));
  EXPECT_EQ(list.trim(), 3U);
}

TEST(BufferCache, SendsAnotherListsBufferHome) {
  IntList ours;
  IntList theirs;
  BufferCache cache(ours);
  cache.release(theirs.allocate());
  cache.release(IntList::Handle());
  EXPECT_EQ(theirs.trim(), 1U);
}

TEST(RetireList, TakesEverythingLastRetiredFirst) {
  IntList list;
  RetireList<int, 2> retired;
  retired.retire(nullptr);
  EXPECT_TRUE(retired.empty());
  for (const int entry : {1, 2}) {
    auto buffer = list.allocate();
    buffer->push(entry);
    retired.retire(std::move(buffer));
  }
  EXPECT_FALSE(retired.empty());
  auto chain = retired.take_all();
  EXPECT_TRUE(retired.empty());
  EXPECT_EQ(chain.pop()->pop(), 2);
  EXPECT_EQ(chain.pop()->pop(), 1);
  EXPECT_EQ(chain.pop(), nullptr);
}

TEST(RetireList, UnprocessedBuffersGoBackToTheFreeList) {
  IntList list;
  {
    RetireList<int, 2> retired;
    Handles handles = allocate_many(list, 3);
    retired.retire(std::move(handles[0]));
    auto chain = retired.take_all();
    retired.retire(std::move(handles[1]));
    chain = retired.take_all();
    EXPECT_EQ(list.trim(), 1U);
    retired.retire(std::move(handles[2]));
  }
  EXPECT_EQ(list.trim(), 2U);
}

TEST(BufferWriter, RetiresFullBuffersAtOnceAndThePartialOneAtItsEnd) {
  IntList list;
  RetireList<int, 2> retired;
  {
    BufferWriter writer(list, retired);
    for (const int entry : {1, 2, 3}) writer.push(entry);
    EXPECT_EQ(entries_of(retired.take_all()), (std::multiset{1, 2}));
  }
  EXPECT_EQ(entries_of(retired.take_all()), std::multiset{3});
}

TEST(BufferWriter, NeverRetiresAnEmptyBuffer) {
  IntList list;
  RetireList<int, 2> retired;
  BufferWriter(list, retired).make_room();
  EXPECT_TRUE(retired.empty());
  EXPECT_EQ(list.trim(), 1U);
}

TEST(BufferWriter, LosesNoEntryWhenMemoryRunsOut) {
  IntList list;
  RetireList<int, 2> retired;
  BufferWriter writer(list, retired);
  writer.push(1);
  {
    const FailingAllocations failing;
    writer.push(2);
    EXPECT_THROW(writer.push(3), std::bad_alloc);
  }
  writer.push(4);
  writer.flush();
  EXPECT_EQ(entries_of(retired.take_all()), (std::multiset{1, 2, 4}));
}

}  // namespace
}  // namespace fencepost::testing
