#include "models/checker/runtime/process/shared_list.hpp"

#include <algorithm>
#include <thread>

#include "tests/checker/runtime/pick.hpp"

namespace fencepost::checker {
namespace {

RC_GTEST_PROP(SharedListProperty, IsASetInOrderOfArrivalUntilItIsFull, ()) {
  constexpr std::size_t kCapacity = 5;
  SharedList<int, kCapacity> list{};
  std::vector<int> expected;
  for (int count = pick(1, 20); count > 0; --count) {
    const int item = pick(0, 7);
    const auto index = static_cast<std::size_t>(std::ranges::find(expected, item) - expected.begin());
    if (index == expected.size() && index < kCapacity) expected.push_back(item);
    RC_ASSERT(list.add(item) == index);
    RC_ASSERT(std::vector(list.begin(), list.end()) == expected);
  }
}

TEST(SharedList, WorkersThatAddTheSameItemsAgreeOnTheirIndices) {
  constexpr std::size_t kItems = 500;
  SharedList<std::size_t, kItems + 1> list{};
  const auto add_all = [&] {
    for (std::size_t item = 0; item < kItems; ++item) EXPECT_EQ(list.add(item), item);
  };
  std::thread other(add_all);
  add_all();
  other.join();
  EXPECT_EQ(list.size(), kItems);
}

}  // namespace
}  // namespace fencepost::checker
