// The engine's parts, on graphs that are built by hand. properties/checker.cpp tests the whole.
#include <gtest/gtest.h>

#include <iostream>

#include "models/checker/engine/ending.hpp"
#include "models/checker/engine/load_buffering.hpp"
#include "models/checker/engine/memory_model.hpp"
#include "models/checker/engine/revisits.hpp"

namespace fencepost::checker {
namespace {

using enum Order;

class Covered : public ::testing::Environment {
  void TearDown() override {
    std::cout << "covered: " << ::testing::UnitTest::GetInstance()->test_to_run_count()
              << " tests of the engine's parts and the assembly scan\n";
  }
};
const auto* const kCovered = ::testing::AddGlobalTestEnvironment(new Covered);

constexpr LocationId kData = 0;
constexpr LocationId kFlag = 1;

Action access_of(Kind kind, LocationId location, Order order) {
  return {.operand = 1, .location = location, .kind = kind, .op = Op::kAdd, .order = order, .size = 4};
}

/// A graph in which threads 1, 2 and 9 have been started. The last is in a view's second block.
struct Story {
  explicit Story(bool old_release_sequences = false) : graph(old_release_sequences) {
    graph.declare(kFlag);
    for (const int child : {1, 2, 9}) add(0, {.kind = Kind::kSpawn, .other = static_cast<ThreadId>(child)});
  }

  EventId add(ThreadId thread, const Action& action, EventId source = kNoEvent) {
    graph.push(thread, action, {source});
    return graph.size() - 1;
  }
  EventId load(ThreadId thread, LocationId location, Order order, EventId source = kNoEvent) {
    return add(thread, access_of(Kind::kLoad, location, order), source);
  }
  EventId store(ThreadId thread, LocationId location, Order order, EventId after = kNoEvent) {
    return add(thread, access_of(Kind::kStore, location, order), after);
  }
  void fence(ThreadId thread, Order order) { add(thread, {.kind = Kind::kFence, .order = order}); }

  [[nodiscard]] bool has_seen(ThreadId thread, EventId id) const {
    return graph[id].in(graph.context(thread).happens_before);
  }

  Graph graph;
};

TEST(View, JoinsAndComparesAcrossBlocks) {
  constexpr std::size_t kWidth = kMaxThreads / View::kLanes;
  View low;
  View high;
  low.raise(0, 3);
  high.raise(kMaxThreads - 1, kMaxEventsPerThread);
  high.raise(kMaxThreads - 1, 1);
  EXPECT_FALSE(high.within(low, kWidth));
  low.join(high, kWidth);
  EXPECT_TRUE(high.within(low, kWidth));
  EXPECT_EQ(low[0], 3);
  EXPECT_EQ(low[kMaxThreads - 1], kMaxEventsPerThread);
}

TEST(Effect, WrapsAtTheSizeAndKeepsTheOtherBytes) {
  Action add{.operand = 2, .kind = Kind::kUpdate, .op = Op::kAdd, .size = 1};
  EXPECT_TRUE(effect_of(add, 0xff).after == 1);
  add.mixed = true;
  add.offset = 1;
  EXPECT_TRUE(effect_of(add, 0x12ff34).after == 0x120134);
  const Action wide{.operand = 1, .kind = Kind::kUpdate, .op = Op::kAdd, .size = 16};
  EXPECT_TRUE(effect_of(wide, ~std::uint64_t{0}).after == Value{1} << 64U);
}

TEST(Effect, AnUpdateThatCannotSucceedReadsOrBlocks) {
  Action take{.kind = Kind::kUpdate, .op = Op::kTakePermit, .size = 4};
  EXPECT_EQ(effect_of(take, 1).type, Effect::kWrites);
  EXPECT_EQ(effect_of(take, 0).type, Effect::kReads);
  take.blocks = true;
  EXPECT_EQ(effect_of(take, 0).type, Effect::kBlocks);
  const Action once{.kind = Kind::kUpdate, .op = Op::kBeginOnce, .size = 4};
  EXPECT_EQ(effect_of(once, kOnceNew).type, Effect::kWrites);
  EXPECT_EQ(effect_of(once, kOnceRunning).type, Effect::kBlocks);
  EXPECT_EQ(effect_of(once, kOnceDone).type, Effect::kReads);
}

TEST(Graph, SynchronisesOnlyAReleaseWithAnAcquire) {
  for (const Order writer : {kRelaxed, kRelease}) {
    for (const Order reader : {kRelaxed, kAcquire}) {
      Story story;
      const EventId data = story.store(9, kData, kRelaxed);
      story.load(2, kFlag, reader, story.store(9, kFlag, writer));
      const bool synchronised = writer == kRelease && reader == kAcquire;
      EXPECT_EQ(story.has_seen(2, data), synchronised);
      const View& seen = story.graph.back().happens_before;
      EXPECT_EQ(oldest_visible(story.graph, access_of(Kind::kLoad, kData, kRelaxed), seen), synchronised ? 1 : 0);
    }
  }
}

TEST(Graph, FencesSynchroniseThroughAnUpdate) {
  Story story;
  const EventId data = story.store(1, kData, kRelaxed);
  story.fence(1, kRelease);
  const EventId flag = story.store(1, kFlag, kRelaxed);
  story.load(2, kFlag, kRelaxed, story.add(9, access_of(Kind::kUpdate, kFlag, kRelaxed), flag));
  EXPECT_FALSE(story.has_seen(2, data));
  story.fence(2, kAcquire);
  EXPECT_TRUE(story.has_seen(2, data));
}

TEST(Graph, AStoreContinuesAReleaseSequenceOnlyBeforeCpp20) {
  for (const bool old : {false, true}) {
    Story story(old);
    const EventId release = story.store(1, kFlag, kRelease);
    story.load(2, kFlag, kAcquire, story.store(1, kFlag, kRelaxed, release));
    EXPECT_EQ(story.has_seen(2, release), old);
  }
}

TEST(Graph, PopUndoesAnInsertionInModificationOrder) {
  Story story;
  const EventId first = story.store(1, kData, kRelaxed);
  story.store(2, kData, kRelaxed);
  EXPECT_EQ(story.graph.mo_index(first), 2);
  story.graph.pop();
  EXPECT_EQ(story.graph.mo_index(first), 1);
  EXPECT_EQ(story.graph.location(kData).users, only(1));
}

bool allows_store_buffering(Model model, Order order, const Action& between) {
  Story story;
  story.store(1, kData, order);
  story.add(1, between);
  story.load(1, kFlag, order);
  story.store(2, kFlag, order);
  story.add(2, between);
  story.load(2, kData, order);
  return MemoryModel(model).allows_last(story.graph);
}

TEST(MemoryModel, ForbidsStoreBufferingOnlyWithSeqCst) {
  const Action weak{.kind = Kind::kFence, .order = kAcqRel};
  for (const Model model : {Model::kCpp20, Model::kRc11, Model::kX86, Model::kSc}) {
    EXPECT_EQ(allows_store_buffering(model, kRelaxed, weak), model != Model::kSc);
    EXPECT_EQ(allows_store_buffering(model, kRelaxed, {.kind = Kind::kNotify}), model != Model::kSc);
    EXPECT_FALSE(allows_store_buffering(model, kSeqCst, weak));
    EXPECT_FALSE(allows_store_buffering(model, kRelaxed, {.kind = Kind::kFence, .order = kSeqCst}));
  }
}

TEST(Revisits, AStoreRevisitsAReadThatDoesNotLeadToIt) {
  Story story;
  const EventId read = story.load(1, kData, kRelaxed);
  const EventId flag = story.store(1, kFlag, kRelaxed);
  const Action write = access_of(Kind::kStore, kData, kRelaxed);
  std::vector<Revisit> found;
  find_revisits(story.graph, story.graph.size(), 2, write, kNoEvent, found);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].read, read);

  RevisitStack cuts;
  cuts.cut(story.graph, 2, write, found[0]);
  EXPECT_EQ(story.graph.size(), read);
  cuts.restore(story.graph, read, flag + 1);
  EXPECT_EQ(story.graph.latest(1), flag);

  found.clear();
  story.load(2, kFlag, kRelaxed, flag);
  find_revisits(story.graph, story.graph.size(), 2, write, kNoEvent, found);
  EXPECT_TRUE(found.empty());
}

// One thread polls under a mutex, and the other's try_lock has failed only because of that.
TEST(Ending, AnAttemptThatMetAnIdleHolderIsNoLivelock) {
  struct TwoSpinners : Program {
    bool replay(const Graph& /*graph*/, EventId /*count*/) override { return true; }
    bool perform(const Graph& /*graph*/) override { return true; }
    void retract(ThreadId /*thread*/) override {}
    void start(ThreadId thread) override {
      if (thread == 1) pending_[thread].round = {.type = Round::kIdle, .length = 2};
      if (thread == 2) pending_[thread].round = {.type = Round::kIdle, .length = 1};
    }
  } program;
  Story story;
  const Action lock{.operand = 1, .kind = Kind::kUpdate, .op = Op::kCas, .size = 4, .internal = true};
  const EventId locked = story.add(1, lock);
  story.add(1, {.kind = Kind::kStore, .size = 4, .internal = true}, locked);
  story.add(2, lock, locked);
  EXPECT_EQ(classify(story.graph, program).type, Ending::kBlocked);
}

TEST(LoadBuffering, IsARaceUnlessTheReadIsOrderedBeforeTheOnwardWrite) {
  const auto races = [](Order read, Order onward) {
    Story story;
    story.load(1, kData, read);
    story.load(2, kFlag, kRelaxed, story.store(1, kFlag, onward));
    story.store(2, kData, kRelaxed);
    std::vector<BufferedLoad> found;
    find_buffered_loads(story.graph, 0, found);
    return found.size();
  };
  EXPECT_EQ(races(kRelaxed, kRelaxed), 1U);
  EXPECT_EQ(races(kAcquire, kRelaxed), 0U);
  EXPECT_EQ(races(kRelaxed, kRelease), 0U);
}

}  // namespace
}  // namespace fencepost::checker
