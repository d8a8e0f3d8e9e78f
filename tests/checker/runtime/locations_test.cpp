#include "models/checker/runtime/execution/locations.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <set>

#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

class AtomicLocations : public testing::Test {
 protected:
  Action locate(const void* object, unsigned size, bool as_it_is = false) {
    Action action;
    located = &locations.locate(address_of(object), size, action, as_it_is);
    return action;
  }

  // The store comes directly after `predecessor` in modification order.
  EventId store(const void* object, unsigned size, Value value, EventId predecessor) {
    Action action = locate(object, size);
    action.kind = action.mixed ? Kind::kUpdate : Kind::kStore;
    action.op = Op::kOverwrite;
    action.operand = value;
    graph.declare(action.location);
    graph.push(0, action, {.source = predecessor});
    Locations::store(*located, graph, graph.size() - 1);
    return graph.size() - 1;
  }

  void assume_mixed_sizes(const void* word, std::uint64_t size) {
    const auto assumptions = std::make_unique<SearchAssumptions>();
    assumptions->mixed_size_words.add({address_of(word), size});
    locations.use(*assumptions);
  }

  alignas(16) std::array<std::uint32_t, 4> words{1, 2, 3, 4};
  Locations locations;
  Locations::Object* located = nullptr;
  Graph graph;
};

TEST_F(AtomicLocations, EachObjectKeepsItsOwnIdAndInitialValue) {
  std::vector<std::uint16_t> objects(2000);  // More than the cache holds.
  std::vector<LocationId> ids;
  for (std::uint16_t& object : objects) {
    object = static_cast<std::uint16_t>(ids.size());
    ids.push_back(locate(&object, 2).location);
  }
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), objects.size());
  for (const std::uint16_t& object : objects) {
    const Action action = locate(&object, 2);
    EXPECT_EQ(action.location, ids[object]);
    EXPECT_EQ(action.initial, object);
    EXPECT_EQ(locations.address(action), address_of(&object));
  }
}

TEST_F(AtomicLocations, APlainWriteBeginsANewLocationAndAnAtomicOneDoesNot) {
  const LocationId first = locate(&words[0], 4).location;
  store(&words[0], 4, 10, kNoEvent);
  EXPECT_EQ(locate(&words[0], 4).location, first);
  EXPECT_EQ(locate(&words[0], 4).initial, 1U);
  words[0] = 11;
  EXPECT_EQ(locate(&words[0], 4, true).location, first);
  EXPECT_NE(locate(&words[0], 4).location, first);
  EXPECT_EQ(locate(&words[0], 4).initial, 11U);
}

TEST_F(AtomicLocations, AnObjectThatIsNewHasNoIdWhileMemoryIsWoundBack) {
  EXPECT_EQ(locate(&words[0], 4, true).location, ~LocationId{0});
}

TEST_F(AtomicLocations, MemoryFollowsModificationOrder) {
  const EventId last = store(&words[1], 4, 10, kNoEvent);
  store(&words[1], 4, 20, kNoEvent);
  EXPECT_EQ(words, (std::array<std::uint32_t, 4>{1, 10, 3, 4}));
  store(&words[1], 4, 30, last);
  EXPECT_EQ(words, (std::array<std::uint32_t, 4>{1, 30, 3, 4}));
}

TEST_F(AtomicLocations, AnObjectOfNoSizeNeedsNoMemory) {
  const LocationId id = locate(pointer_to(8), 0).location;
  store(pointer_to(8), 0, 1, kNoEvent);
  EXPECT_EQ(locate(pointer_to(8), 0).location, id);
  EXPECT_EQ(locate(pointer_to(8), 0).size, 8);
}

TEST_F(AtomicLocations, ThePartsOfAMixedSizeWordAreOneLocation) {
  assume_mixed_sizes(&words[0], 8);
  const Action whole = locate(&words[0], 8);
  const Action high = locate(&words[1], 4);
  EXPECT_EQ(high.location, whole.location);
  EXPECT_TRUE(high.mixed);
  EXPECT_EQ(high.part_of(high.initial), 2U);
  EXPECT_EQ(locations.address(high), address_of(&words[1]));
  EXPECT_FALSE(locate(&words[2], 4).mixed);
  store(&words[1], 4, 10, kNoEvent);
  EXPECT_EQ(words, (std::array<std::uint32_t, 4>{1, 10, 3, 4}));
  EXPECT_EQ(locate(&words[0], 8).location, whole.location);
}

TEST_F(AtomicLocations, NewAssumptionsApplyToObjectsThatWereKnown) {
  EXPECT_FALSE(locate(&words[1], 4).mixed);
  assume_mixed_sizes(&words[0], 16);
  EXPECT_TRUE(locate(&words[1], 4).mixed);
  EXPECT_EQ(locate(&words[1], 4).location, 0U);
}

TEST_F(AtomicLocations, IdsRepeatInTheNextExecutionWhateverItsOrder) {
  const LocationId first = locate(&words[0], 4).location;
  const LocationId other = locate(&words[1], 4).location;
  words[0] = 10;
  const LocationId second = locate(&words[0], 4).location;
  reset_state(locations);
  EXPECT_EQ(locate(&words[1], 4).location, other);
  EXPECT_EQ(locate(&words[0], 4).location, first);
  words[0] = 20;
  EXPECT_EQ(locate(&words[0], 4).location, second);
}

TEST_F(AtomicLocations, ALoadForgetsLaterObjectsAndGenerations) {
  const LocationId first = locate(&words[0], 4).location;
  const SavedState saved = save_state(locations);
  words[0] = 10;
  const LocationId second = locate(&words[0], 4).location;
  locate(&words[1], 4);
  load_state(locations, saved);
  words[0] = 1;
  EXPECT_EQ(locate(&words[0], 4).location, first);
  EXPECT_EQ(locate(&words[1], 4, true).location, ~LocationId{0});
  words[0] = 20;
  EXPECT_EQ(locate(&words[0], 4).location, second);
}

}  // namespace
}  // namespace fencepost::checker
