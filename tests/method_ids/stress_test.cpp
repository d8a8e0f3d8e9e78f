// The id table on pinned threads, for ThreadSanitizer.
#include <gtest/gtest.h>

#include <atomic>
#include <iostream>
#include <memory>
#include <span>
#include <vector>
#include "tests/method_ids/churn.hpp"
#include "tests/support/pinned_threads.hpp"

namespace fencepost::method_ids_test {
namespace {

constexpr std::size_t kThreads = 4;

TEST(MethodIdStress, RacingAddsToOneLoaderGetDistinctIds) {
  constexpr std::size_t kEach = 6000;
  const auto table = std::make_unique<MethodIdTable<Method, kBusy>>();
  LoaderIds loader(*table);
  const Methods methods(kThreads * kEach);
  std::vector<MethodId> ids(kThreads * kEach);
  testing::run_pinned(kThreads, [&](std::size_t thread) {
    auto reservation = loader.ensure(5);
    for (std::size_t i = thread * kEach; i < (thread + 1) * kEach; i += 6) {
      loader.destroy(loader.add(methods[i]));
      ids[i] = loader.add(methods[i]);
      ids[i + 1] = reservation.add(methods[i + 1]);
      loader.add_all(std::span(methods.pointers).subspan(i + 2, 4), std::span(ids).subspan(i + 2, 4));
    }
  });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ASSERT_EQ(table->resolve(ids[i]), methods[i]);
  }
  EXPECT_EQ(loader.count(), ids.size());
  std::cout << "covered: " << ids.size() << " ids added to one loader by " << kThreads << " threads\n";
}

TEST(MethodIdStress, RacersForAMethodGetOneIdAndSeeItsFields) {
  constexpr std::size_t kRaces = 5000;
  const auto table = std::make_unique<MethodIdTable<Method, kBusy>>();
  LoaderIds loader(*table);
  const Methods versions(kThreads * kRaces);
  std::vector<std::atomic<MethodId>> caches(kRaces);
  std::vector<MethodId> got(kThreads * kRaces);
  testing::run_pinned(kThreads, [&](std::size_t thread) {
    for (std::size_t race = 0; race < kRaces; ++race) {
      const std::size_t mine = race * kThreads + thread;
      versions[mine]->code = static_cast<int>(race);
      got[mine] = loader.get_or_add(caches[race], versions[mine]);
      const Method* winner = table->resolve(got[mine]);
      ASSERT_TRUE(winner != nullptr && winner->code == static_cast<int>(race));
    }
  });
  for (std::size_t i = 0; i < got.size(); ++i) {
    ASSERT_EQ(got[i], caches[i / kThreads].load());
  }
  EXPECT_EQ(loader.count(), kRaces);
}

TEST(MethodIdStress, NoIdNamesAnotherMethodDuringChurn) {
  constexpr std::size_t kLoadersEach = 1500;
  const auto churn = std::make_unique<Churn>();
  std::atomic<std::size_t> churning{kThreads - 1};
  Churn::Tally tally;
  testing::run_pinned(kThreads, [&](std::size_t thread) {
    if (thread == 0) {
      while (churning.load(std::memory_order_relaxed) > 0) {
        churn->check_posts(tally);
      }
      return;
    }
    std::minstd_rand random(thread);
    for (std::size_t round = 0; round < kLoadersEach; ++round) {
      churn->run_one_loader(random);
    }
    churning.fetch_sub(1, std::memory_order_relaxed);
  });
  EXPECT_EQ(tally.wrong, 0U);
  Churn::Tally afterwards;
  churn->check_posts(afterwards);
  EXPECT_EQ(afterwards.dead, Churn::kPosts);
  std::cout << "covered: " << tally.live << " live and " << tally.dead << " stale ids resolved while "
            << kLoadersEach * (kThreads - 1) << " loaders came and went\n";
}

}  // namespace
}  // namespace fencepost::method_ids_test
