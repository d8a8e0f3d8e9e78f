#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "models/oracles/reference_heap/runtime.hpp"
#include "models/oracles/support/allocations.hpp"

namespace reference_heap {
namespace {

using fencepost::Request;

// Only requests and failed allocations start a collection.
struct SmallHeap : ::testing::Test {
  void cycle() { runtime.collector.collect(Request::kConcurrent); }

  Handle make(Word value) {
    const Handle object = thread.allocate(1, 13);
    thread.write(object, 0, value);
    return object;
  }

  RegionHeap heap{{.space = {.regions = 20, .region_words = 64, .lab_words = 16}}};
  Runtime runtime{heap, {.heuristic = fencepost::Heuristic::kStatic, .workers = 2, .min_free_percent = 0}};
  Thread thread{runtime};
};

TEST_F(SmallHeap, IsOutOfMemoryOnlyWhenFullAfterAFullCollectionAndStaysUsable) {
  const Handle soft = thread.make_reference(Kind::kSoft, make(1));
  std::vector<Handle> kept;
  const auto fill = [&] {
    for (;;) kept.push_back(make(kept.size()));
  };
  EXPECT_THROW(fill(), OutOfMemory);
  EXPECT_GE(runtime.collector.counters().full, 1U);
  EXPECT_TRUE(thread.is_notified(soft));
  EXPECT_EQ(kept.size(), 19U * 4 - 1);  // One region is the reserve, and the soft reference displaces an object.
  for (std::size_t i = 0; i < kept.size(); ++i) EXPECT_EQ(thread.read(kept[i], 0), i);

  kept.pop_back();
  EXPECT_EQ(thread.read(make(7), 0), 7U);
}

TEST_F(SmallHeap, NotifiesReferencesInJavasOrder) {
  Handle object = make(42);
  const Handle soft = thread.make_reference(Kind::kSoft, object), weak = thread.make_reference(Kind::kWeak, object);
  const Handle phantom = thread.make_reference(Kind::kPhantom, object);
  Handle final = thread.make_reference(Kind::kFinal, object);
  object = {};

  cycle();
  EXPECT_EQ(thread.read(thread.referent(weak), 0), 42U);
  EXPECT_FALSE(thread.is_notified(soft) || thread.is_notified(final) || thread.referent(phantom));

  runtime.collector.collect(Request::kFull);
  EXPECT_TRUE(thread.is_notified(soft) && thread.is_notified(weak) && thread.is_notified(final));
  EXPECT_EQ(thread.read(thread.referent(final), 0), 42U);
  EXPECT_FALSE(thread.is_notified(phantom));

  final = {};
  cycle();
  EXPECT_TRUE(thread.is_notified(phantom));
}

TEST_F(SmallHeap, AFrameKeepsItsClassLoadedAndUnloadingKillsEveryId) {
  const std::vector<MethodId> ids = thread.define_class(make(1), 20);
  Handle frame = thread.enter(ids[3]);
  cycle();
  for (const MethodId id : ids) EXPECT_TRUE(thread.same(thread.declaring_class(id), frame));

  frame = {};
  cycle();
  for (const MethodId id : ids) EXPECT_FALSE(thread.declaring_class(id) || thread.enter(id));
}

// JDK-8313816
TEST_F(SmallHeap, PurgingAnOldVersionKillsItsOwnIdAndNotItsSuccessors) {
  Classes& classes = heap.classes();
  const Handle holder = make(1);
  const MethodId id = thread.define_class(holder, 1)[0];
  Handle frame = thread.enter(id);
  ASSERT_TRUE(classes.redefine(id) && classes.redefine(id));
  const MethodId traced = classes.id_of(*frame.method());
  EXPECT_FALSE(classes.redefine(traced));

  cycle();  // Purges version 1.
  ASSERT_EQ(classes.resolve(traced), frame.method());
  frame = {};
  cycle();
  EXPECT_EQ(classes.resolve(traced), nullptr);
  ASSERT_NE(classes.resolve(id), nullptr);
  EXPECT_EQ(classes.resolve(id)->version, 2U);
}

// JDK-8278239
TEST_F(SmallHeap, AnOldVersionOutlivesTheSweepOfItsUnloadingCode) {
  Classes& classes = heap.classes();
  const Handle holder = make(1);
  const MethodId id = thread.define_class(holder, 1)[0];
  Method& old = *classes.resolve(id);
  classes.compile(id);
  classes.redefine(id);
  const MethodId traced = classes.id_of(old);

  cycle();
  EXPECT_NE(classes.resolve(traced), nullptr);
  cycle();
  EXPECT_EQ(classes.resolve(traced), nullptr);
}

TEST_F(SmallHeap, AStoreThatCannotQueueTheOldValueStoresNothing) {
  const Handle parent = make(1), child = make(2);
  thread.store(parent, 0, child);
  heap.barriers().set_marking(true);
  {
    const fencepost::testing::FailingAllocations no_memory;
    EXPECT_THROW(thread.store(parent, 0, {}), std::bad_alloc);
  }
  heap.barriers().set_marking(false);
  EXPECT_TRUE(thread.same(thread.load(parent, 0), child));
}

TEST_F(SmallHeap, RefusesMisuse) {
  const Handle object = make(1), weak = thread.make_reference(Kind::kWeak, object);
  EXPECT_THROW(thread.allocate(0, 63), std::length_error);
  EXPECT_THROW(thread.load({}, 0), std::invalid_argument);
  EXPECT_THROW(thread.load(object, 1), std::out_of_range);
  EXPECT_THROW(thread.store(weak, 0, {}), std::out_of_range);
  EXPECT_THROW(thread.read(object, 13), std::out_of_range);
  EXPECT_THROW(thread.referent(object), std::invalid_argument);
  EXPECT_THROW(thread.make_reference(Kind::kPlain, object), std::invalid_argument);
  EXPECT_THROW(Space({.region_words = 100}), std::invalid_argument);
  EXPECT_THROW(Space({.regions = 0}), std::invalid_argument);
}

}  // namespace
}  // namespace reference_heap
