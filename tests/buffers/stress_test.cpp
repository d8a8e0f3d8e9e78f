#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <new>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>
#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "tests/support/pinned_threads.hpp"

// The tests' own atomics are relaxed, so that ThreadSanitizer sees no ordering but that of the lists.
namespace fencepost::testing {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Calls step() for half a second, or for $FENCEPOST_STRESS_MILLISECONDS, and at least once. Returns how many times.
template <class Step>
std::uint64_t for_a_while(Step step) {
  const char* const asked = std::getenv("FENCEPOST_STRESS_MILLISECONDS");
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(asked != nullptr ? std::stoi(asked) : 500);
  std::uint64_t steps = 0;
  do {
    step();
    ++steps;
  } while (std::chrono::steady_clock::now() < end);
  return steps;
}

// The positive control: were the sanitizer missing or blind, every other test here would pass whatever the orders.
TEST(BufferStressDeathTest, TheSanitizerCatchesAHandOffWithNoRelease) {
  const auto hand_off = [] {
    FreeList<int, 4> free;
    const auto buffer = free.allocate();
    std::atomic<bool> retired{false};
    run_pinned(2, [&](std::size_t thread) {
      while (thread == 1 && !retired.load(kRelaxed)) std::this_thread::yield();
      buffer->push(1);
      retired.store(true, kRelaxed);
    });
  };
  EXPECT_DEATH(hand_off(), "ThreadSanitizer: data race");
  std::cout << "covered: a positive control, in which TSan reports a planted race\n";
}

TEST(BufferStress, AllocationAndReleaseRunTogether) {
  constexpr std::size_t kThreads = 8;
  constexpr std::size_t kHeld = 5;
  constexpr std::size_t kBatch = 2;
  FreeList<std::size_t, 4> free;
  std::atomic<std::uint64_t> rounds{0};
  run_pinned(kThreads, [&](std::size_t thread) {
    BufferCache cache(free, kBatch);
    const bool cached = thread % 4 == 0;
    const auto round = [&] {
      std::array<BufferHandle<std::size_t, 4>, kHeld> held;
      for (auto& buffer : held) {
        buffer = cached ? cache.allocate() : free.allocate();
        buffer->push(thread);
      }
      for (auto& buffer : held) {
        ASSERT_TRUE(buffer->size() == 1 && *buffer->begin() == thread);
        if (cached) cache.release(std::move(buffer));
      }
    };
    rounds.fetch_add(for_a_while(round), kRelaxed);
  });
  const std::size_t made = free.buffer_count();
  EXPECT_LE(made, kThreads * (kHeld + 2 * kBatch));
  EXPECT_EQ(free.trim(), made);
  std::cout << "covered: " << rounds * kHeld << " allocations on " << kThreads << " threads\n";
}

TEST(BufferStress, NoEntryIsLostWhenMemoryKeepsRunningOut) {
  FreeList<std::uint64_t, 4> free(24);
  RetireList<std::uint64_t, 4> retired;
  std::atomic<std::uint64_t> balance{0};  // What was written, less what was taken.
  std::atomic<std::uint64_t> entries{0};
  std::atomic<std::uint64_t> refusals{0};
  const auto consume = [&] {
    BufferCache cache(free, 3);
    auto chain = retired.take_all();
    chain.for_each([&](std::uint64_t entry) { balance.fetch_sub(entry, kRelaxed); });
    cache.release(std::move(chain));
    std::this_thread::yield();
  };
  const auto produce = [&] {
    BufferWriter writer(free, retired);
    try {
      // More than the list can hold, so that memory runs out unless a consumer keeps up.
      for (int i = 0; i < 101; ++i) {
        const std::uint64_t entry = (entries.fetch_add(1, kRelaxed) + 1) * 0x9e3779b97f4a7c15;
        writer.push(entry);
        balance.fetch_add(entry, kRelaxed);
      }
    } catch (const std::bad_alloc&) {
      refusals.fetch_add(1, kRelaxed);
      std::this_thread::yield();
    }
  };
  run_pinned(5, [&](std::size_t thread) { thread < 3 ? for_a_while(produce) : for_a_while(consume); });
  consume();
  EXPECT_EQ(balance, 0U);
  EXPECT_GT(refusals, 0U);
  std::cout << "covered: " << entries - refusals << " entries handed off, with " << refusals << " refusals\n";
}

TEST(BufferStress, WorkersRaceForEveryMark) {
  struct Method : OnStackMark {
    std::uint64_t wins = 0;
  };
  using Marking = OnStackMarking<Method, 4>;
  constexpr std::size_t kWorkers = 4;
  std::vector<Method> methods(2000);
  FreeList<Method*, 4> free;
  const auto walk = [&](std::size_t stack, Marking::Marker& marker) {
    for (std::size_t i = 0; i < methods.size(); ++i) {
      Method& method = methods[(i + stack * 500) % methods.size()];
      if (marker.mark(method)) ++method.wins;
    }
  };
  const std::uint64_t pauses = for_a_while([&] {
    Safepoint().run([&](const AtSafepoint& proof) {
      free.trim(100);
      Marking marking(proof, free, {.stacks = {8, walk}});
      run_pinned(kWorkers, [&](std::size_t) { marking.work(); });
      EXPECT_TRUE(marking.complete());
    });
  });
  for (const Method& method : methods) ASSERT_TRUE(method.wins == pauses && !method.on_stack());
  std::cout << "covered: " << pauses << " markings by " << kWorkers << " workers, trimmed between\n";
}

}  // namespace
}  // namespace fencepost::testing
