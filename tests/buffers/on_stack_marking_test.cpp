#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>
#include <utility>

#include <fencepost/buffers.hpp>

#include "models/oracles/support/allocations.hpp"

namespace fencepost::testing {
namespace {

class OnStackMarkingTest : public ::testing::Test {
 protected:
  struct Method : OnStackMark {};
  using Marking = OnStackMarking<Method, 2>;

  // Unit i marks methods[first + i].
  Marking::Source source(std::size_t first, std::size_t count) {
    return {count, [this, first](std::size_t unit, Marking::Marker& marker) { marker.mark(methods[first + unit]); }};
  }

  // Runs `body` within a marking, after which no mark may be left.
  template <class Body>
  void while_marking(Marking::Sources sources, Body body) {
    safepoint.run([&](const AtSafepoint& proof) {
      Marking marking(proof, free, std::move(sources));
      body(marking);
    });
    EXPECT_EQ(marked(), 0);
  }

  [[nodiscard]] std::ptrdiff_t marked() const { return std::ranges::count_if(methods, &Method::on_stack); }

  Safepoint safepoint;
  FreeList<Method*, 2> free;
  std::array<Method, 9> methods;
};

TEST_F(OnStackMarkingTest, WalksEveryUnitOfEverySource) {
  while_marking({.stacks = source(0, 2), .compile_tasks = source(2, 1), .compiled_code = source(3, 4)},
                [&](Marking& marking) {
                  marking.work();
                  marking.work();
                  EXPECT_TRUE(marking.complete());
                  for (std::size_t i = 0; i < methods.size(); ++i) EXPECT_EQ(marking.in_use(methods[i]), i < 7) << i;
                });
}

TEST_F(OnStackMarkingTest, AnySourceMayBeLeftOut) {
  while_marking({.compile_tasks = source(4, 1)}, [&](Marking& marking) {
    marking.work();
    EXPECT_TRUE(methods[4].on_stack());
    EXPECT_EQ(marked(), 1);
  });
}

TEST_F(OnStackMarkingTest, RecordsAnObjectOnce) {
  while_marking({}, [&](Marking& marking) {
    Marking::Marker first(marking);
    Marking::Marker second(marking);
    EXPECT_TRUE(first.mark(methods[0]));
    EXPECT_FALSE(first.mark(methods[0]));
    EXPECT_FALSE(second.mark(methods[0]));
    EXPECT_EQ(free.buffer_count(), 1U);
  });
}

TEST_F(OnStackMarkingTest, KeepsEverythingUntilTheWalkIsDone) {
  while_marking({.stacks = source(0, 1)}, [&](Marking& marking) {
    EXPECT_FALSE(marking.complete());
    EXPECT_TRUE(marking.in_use(methods[8]));
  });
}

TEST_F(OnStackMarkingTest, KeepsEverythingAfterAWalkThrows) {
  const auto broken = [&](std::size_t, Marking::Marker& marker) {
    marker.mark(methods[0]);
    throw std::runtime_error("bad frame");
  };
  while_marking({.stacks = {1, broken}}, [&](Marking& marking) {
    EXPECT_THROW(marking.work(), std::runtime_error);
    EXPECT_TRUE(marking.in_use(methods[8]));
  });
}

TEST_F(OnStackMarkingTest, LeavesUnmarkedWhatItCannotRecord) {
  free.reserve(1);
  while_marking({}, [&](Marking& marking) {
    Marking::Marker marker(marking);
    const FailingAllocations failing;
    EXPECT_TRUE(marker.mark(methods[0]) && marker.mark(methods[1]));
    EXPECT_THROW(marker.mark(methods[2]), std::bad_alloc);
    EXPECT_FALSE(methods[2].on_stack());
    EXPECT_TRUE(marking.in_use(methods[2]));
  });
}

TEST_F(OnStackMarkingTest, TwoScopesMayRunTogetherButNotShareAnObject) {
  safepoint.run([&](const AtSafepoint& proof) {
    Marking outer(proof, free);
    Marking inner(proof, free);
    EXPECT_TRUE(Marking::Marker(outer).mark(methods[0]) && Marking::Marker(inner).mark(methods[1]));
    EXPECT_THROW(Marking::Marker(inner).mark(methods[0]), std::logic_error);
    EXPECT_TRUE(outer.complete() && !inner.complete());
  });
  EXPECT_EQ(marked(), 0);
}

TEST_F(OnStackMarkingTest, AllocatesNothingOnceWarm) {
  for (const bool warm : {false, true}) {
    while_marking({.stacks = source(0, 9)}, [&](Marking& marking) {
      const AllocationCounter counter;
      marking.work();
      EXPECT_EQ(counter.allocations() == 0, warm);
      EXPECT_EQ(marked(), 9);
    });
  }
}

}  // namespace
}  // namespace fencepost::testing
