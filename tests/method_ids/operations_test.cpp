// Each operation of the id table, on one thread.
#include <gtest/gtest.h>

#include <atomic>
#include <iostream>
#include <memory>
#include <set>
#include <stdexcept>
#include <vector>
#include "models/oracles/method_ids/fixtures.hpp"

namespace fencepost::method_ids_test {
namespace {

struct MethodIds : ::testing::Test {
  MethodIdTable<Method> table;
  LoaderIds<Method> loader{table};
  Method first;
  Method second;
};

TEST_F(MethodIds, IdsAreDistinctAndStableAcrossBlocksAndSegments) {
  const Methods methods(50'000);
  std::vector<MethodId> ids;
  ids.reserve(methods.pointers.size());
  for (Method* method : methods.pointers) {
    ids.push_back(loader.add(method));
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ASSERT_NE(ids[i], MethodId::kNone);
    ASSERT_EQ(table.resolve(ids[i]), methods[i]);
  }
  EXPECT_EQ(loader.count(), ids.size());
}

TEST_F(MethodIds, AWholeClassOfAnySizeGetsItsIdsInOneCall) {
  std::size_t total = 0;
  for (const std::size_t size : {0U, 1U, 6U, 7U, 8U, 1023U, 1024U, 40'000U}) {
    const Methods methods(size);
    std::vector<MethodId> ids(size);
    loader.add_all(methods.pointers, ids);
    for (std::size_t i = 0; i < size; ++i) {
      ASSERT_EQ(table.resolve(ids[i]), methods[i]);
    }
    total += size;
    EXPECT_EQ(loader.count(), total);
  }
}

TEST_F(MethodIds, OnlyIdsThatWereHandedOutAreContained) {
  EXPECT_FALSE(table.contains(MethodId::kNone));
  const MethodId id = loader.add(&first);
  const auto unused = loader.ensure(3);
  for (unsigned bit = 0; bit < 64; ++bit) {
    EXPECT_FALSE(table.contains(MethodId{bits_of(id) ^ std::uint64_t{1} << bit})) << "bit " << bit;
  }
  EXPECT_FALSE(table.contains(MethodId{~std::uint64_t{0}}));
  EXPECT_FALSE(table.contains(MethodId{reinterpret_cast<std::uintptr_t>(&first)}));
}

TEST(MethodIdForgery, NoHeaderFreeSlotOrOtherGenerationResolves) {
  MethodIdTable<Method, kTiny> table;
  LoaderIds loader(table);
  Method method;
  const MethodId destroyed = loader.add(&method);
  loader.add(&method);
  const auto unused = loader.ensure(4);
  loader.destroy(destroyed);
  EXPECT_EQ(sweep(table, std::uint64_t{1} << 18), 1U);
  std::cout << "covered: every generation of every slot of a 16-slot table\n";
}

TEST(MethodIdReuse, AStaleIdNamesNothingAfterItsSlotOrBlockIsReused) {
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  LoaderIds other(table);
  const Methods methods(3);
  const MethodId destroyed = loader.add(methods[0]);
  EXPECT_TRUE(loader.destroy(destroyed));
  const MethodId unloaded = loader.add(methods[1]);
  loader.clear();
  const MethodId live = other.add(methods[2]);
  for (const MethodId stale : {destroyed, unloaded}) {
    EXPECT_EQ(table.resolve(stale), nullptr);
    EXPECT_EQ(table.replace(stale, methods[0]), nullptr);
    EXPECT_FALSE(other.destroy(stale));
  }
  EXPECT_EQ(table.resolve(live), methods[2]);
}

TEST_F(MethodIds, UnloadingClearsEveryBlockOfItsLoaderAlone) {
  LoaderIds other(table);
  std::vector<MethodId> unloaded;
  std::vector<MethodId> kept;
  for (int i = 0; i < 5000; ++i) {
    unloaded.push_back(loader.add(&first));
    kept.push_back(other.add(&second));
  }
  loader.clear();
  EXPECT_EQ(loader.count(), 0U);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    ASSERT_EQ(table.resolve(unloaded[i]), nullptr);
    ASSERT_EQ(table.resolve(kept[i]), &second);
  }
}

TEST_F(MethodIds, ALoaderUnloadsWhenItEnds) {
  const MethodId id = LoaderIds(table).add(&first);
  EXPECT_FALSE(table.contains(id));
}

TEST_F(MethodIds, ALoaderCannotDestroyAnothersId) {
  LoaderIds other(table);
  const MethodId id = loader.add(&first);
  other.add(&second);
  EXPECT_TRUE(loader.contains(id) && !other.contains(id));
  EXPECT_FALSE(other.destroy(id));
  EXPECT_FALSE(other.purge(id, &first));
  EXPECT_EQ(table.resolve(id), &first);
}

TEST_F(MethodIds, PurgingAnOldVersionSparesAnIdThatHasMoved) {
  const MethodId id = loader.add(&first);
  EXPECT_EQ(table.replace(id, &second), &first);
  EXPECT_FALSE(loader.purge(id, &first));
  EXPECT_EQ(table.resolve(id), &second);
}

TEST_F(MethodIds, PurgingAnOldVersionKillsAnIdThatStillNamesIt) {
  const MethodId id = loader.add(&first);
  EXPECT_TRUE(loader.purge(id, &first));
  EXPECT_FALSE(table.contains(id));
  EXPECT_FALSE(loader.purge(id, &first));
}

TEST_F(MethodIds, ACacheKeepsOneIdUntilThatIdDies) {
  std::atomic<MethodId> cache{MethodId::kNone};
  const MethodId id = loader.get_or_add(cache, &first);
  EXPECT_EQ(loader.ensure(1).get_or_add(cache, &first), id);
  EXPECT_EQ(loader.count(), 1U);
  loader.destroy(id);
  const MethodId next = loader.ensure(1).get_or_add(cache, &second);
  EXPECT_NE(next, id);
  EXPECT_EQ(cache.load(), next);
  EXPECT_EQ(table.resolve(next), &second);
}

TEST_F(MethodIds, ARedefinitionBeforeTheFirstIdIsNotLost) {
  std::atomic<MethodId> cache{MethodId::kNone};
  EXPECT_EQ(table.replace(cache, &second), nullptr);
  EXPECT_FALSE(table.contains(cache));
  const MethodId id = loader.get_or_add(cache, &first);
  EXPECT_FALSE(loader.purge(cache, &first));
  EXPECT_EQ(table.resolve(id), &second);
  EXPECT_EQ(table.replace(cache, &first), &second);
  EXPECT_TRUE(loader.purge(cache, &first));
}

TEST_F(MethodIds, AReservationGoesOnPastItsCountAndCanBeMoved) {
  std::set<MethodId> ids;
  for (const std::size_t count : {0U, 5U}) {
    auto original = loader.ensure(count);
    ids.insert(original.add(&first));
    auto moved = std::move(original);
    for (int i = 0; i < 99; ++i) {
      ids.insert(moved.add(&first));
    }
  }
  EXPECT_EQ(ids.size(), 200U);
  EXPECT_EQ(loader.count(), 200U);
  EXPECT_NO_THROW(loader.clear());
}

TEST_F(MethodIds, UnloadingIsRefusedWhileAReservationIsOpen) {
  auto reservation = loader.ensure(2);
  const MethodId id = reservation.add(&first);
  EXPECT_THROW(loader.clear(), std::logic_error);
  EXPECT_EQ(table.resolve(id), &first);
}

TEST(MethodIdsDeathTest, ALoaderThatEndsBeforeItsReservationSaysSo) {
  MethodIdTable<Method> table;
  auto loader = std::make_unique<LoaderIds<Method>>(table);
  const auto reservation = loader->ensure(1);
  EXPECT_DEATH(loader.reset(), "reservations is open");
}

TEST_F(MethodIds, AnAddressThatASlotCannotHoldIsRefused) {
  const MethodId id = loader.add(&first);
  for (const std::uintptr_t address : {0UL, 0x1004UL, 1UL << 48, 0x0b00'7f00'0000'1000UL}) {
    auto* bad = reinterpret_cast<Method*>(address);
    std::vector<MethodId> ids(3);
    EXPECT_THROW(loader.add(bad), std::invalid_argument);
    EXPECT_THROW(loader.ensure(1).add(bad), std::invalid_argument);
    EXPECT_THROW(loader.add_all(std::vector{&first, bad, &second}, ids), std::invalid_argument);
    EXPECT_THROW(table.replace(id, bad), std::invalid_argument);
  }
  EXPECT_THROW(loader.add_all(std::vector{&first}, {}), std::invalid_argument);
  EXPECT_EQ(loader.count(), 1U);
  EXPECT_EQ(table.resolve(id), &first);
}

TEST_F(MethodIds, TheLowestAndHighestAddressesSurvive) {
  for (const std::uintptr_t address : {8UL, (1UL << 48) - 8}) {
    auto* method = reinterpret_cast<Method*>(address);
    EXPECT_EQ(table.resolve(loader.add(method)), method);
  }
  EXPECT_EQ(loader.count(), 2U);
}

}  // namespace
}  // namespace fencepost::method_ids_test
