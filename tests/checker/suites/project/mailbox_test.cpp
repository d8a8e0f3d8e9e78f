#include "mailbox.h"

#include <atomic>
#include <fencepost/gtest.hpp>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

namespace {

constexpr int kLetter = 42;

void hand_over(int order) {
  std::jthread reader([] {
    SCOPED_TRACE("the reader");
    const int letter = collect();
    if (letter == -1) return;
    EXPECT_EQ(letter, kLetter) << "the slot is stale";
  });
  post(kLetter, order);
}

FENCEPOST_TEST(Mailbox, ReleasePublishes) { hand_over(__ATOMIC_RELEASE); }

FENCEPOST_TEST(faulty, Expectation) { hand_over(__ATOMIC_RELAXED); }

FENCEPOST_TEST(faulty, Race) {
  int count = 0;
  const std::jthread other([&] { ++count; });
  ++count;
}

FENCEPOST_TEST(faulty, Inconclusive) { count_in_assembly(); }

TEST(faulty, SecondCheck) {
  fencepost::check([] { hand_over(__ATOMIC_RELAXED); }, {"--model", "x86-64"});
  fencepost::check([] { ASSERT_TRUE(collect() > 0) << "the second body ran"; });
}

TEST(faulty, OlderStream) {
  std::ostringstream stream;
  fencepost::check([&] { stream << 1; });
}

// Every execution starts from what the fixture set up.
struct Fixture : testing::TestWithParam<int> {
  std::mutex mutex;
  std::map<int, std::string> names{{0, "zero"}, {5, "five"}};
};

TEST_P(Fixture, IsFreshInEachExecution) {
  fencepost::check([&] {
    const auto add = [&](int key) {
      const std::scoped_lock lock(mutex);
      EXPECT_TRUE(names.emplace(key, "a name that is too long to be kept in place").second);
      names[0] += " and more, and more";
    };
    std::thread other(add, GetParam());
    add(1);
    other.join();
    EXPECT_EQ(names.size(), 4U);
    EXPECT_EQ(names[0], "zero and more, and more and more, and more");
  });
  EXPECT_EQ(names.size(), 2U);
}
INSTANTIATE_TEST_SUITE_P(Keys, Fixture, testing::Values(2, 9));

}  // namespace
