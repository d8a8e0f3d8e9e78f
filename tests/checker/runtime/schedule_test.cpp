#include "models/checker/runtime/search/schedule.hpp"

#include <memory>

#include "tests/checker/runtime/pick.hpp"

namespace fencepost::checker {
namespace {

using TokenBytes = std::vector<std::uint8_t>;

// All that a replay token holds.
struct Replay {
  Recording recording{};
  std::unique_ptr<SearchAssumptions> assumptions = std::make_unique<SearchAssumptions>();

  bool operator==(const Replay& other) const {
    const auto fields = [](const RecordedStep& step) {
      return std::tuple(step.thread, step.decision.source, step.decision.variant);
    };
    return recording.reuses_memory == other.recording.reuses_memory && recording.input == other.recording.input &&
           recording.takes_revised_steps == other.recording.takes_revised_steps &&
           recording.reuses == other.recording.reuses && recording.environment == other.recording.environment &&
           std::ranges::equal(recording.steps, other.recording.steps, {}, fields, fields) &&
           std::ranges::equal(assumptions->threads, other.assumptions->threads) &&
           std::ranges::equal(assumptions->mixed_size_words, other.assumptions->mixed_size_words);
  }
};

TokenBytes encoded(const Replay& replay) {
  const auto schedule = std::make_unique_for_overwrite<Schedule>();
  encode(replay.recording, *replay.assumptions, *schedule);
  return {schedule->bytes.begin(), schedule->bytes.begin() + schedule->size};
}

std::optional<Replay> decoded(const TokenBytes& bytes) {
  const auto schedule = std::make_unique<Schedule>();
  schedule->size = static_cast<std::uint32_t>(bytes.size());
  std::ranges::copy(bytes, schedule->bytes.begin());
  Replay replay;
  const std::optional<Recording> recording = decode(*schedule, *replay.assumptions);
  if (!recording) return std::nullopt;
  replay.recording = *recording;
  return replay;
}

Replay any_replay() {
  Replay replay;
  replay.recording.reuses_memory = pick<bool>(0, 1);
  replay.recording.takes_revised_steps = pick<bool>(0, 1);
  replay.recording.input.resize(std::array<std::size_t, 3>{0, 3, kProgramInputBytes}[pick<std::size_t>(0, 2)], 0x80);
  Environment& environment = replay.recording.environment;
  environment.finds_uninitialised = pick<bool>(0, 1);
  if (pick<bool>(0, 1)) environment.role = Environment::Role::kReplayed;
  for (int count = environment.role == Environment::Role::kReplayed ? pick(0, 3) : 0; count > 0; --count)
    environment.course[pick<std::uint64_t>(0, 1 << 20U)] = pick<std::uint64_t>(0, 1LL << 62U);
  const int threads = std::array{1, 3, kMaxThreads}[pick<std::size_t>(0, 2)];
  std::array<std::uint16_t, kMaxThreads> children{};
  for (int thread = 1; thread < threads; ++thread) {
    const auto parent = pick<ThreadId>(0, thread - 1);
    replay.assumptions->threads.add({parent, children[parent]++});
  }
  for (int count = pick(0, 2); count > 0; --count) {
    const bool of_ids = pick<bool>(0, 1);
    const auto any_identity = [&] {
      return Identity{pick<ThreadId>(0, threads - 1), of_ids ? Identity::kThreadId : pick<std::uint32_t>(0, 1000)};
    };
    replay.recording.reuses.push_back({any_identity(), any_identity(), pick<bool>(0, 1)});
  }
  for (int count = pick(0, 3); count > 0; --count) {
    replay.assumptions->mixed_size_words.add({16 * pick<Address>(0, 1LL << 44U), std::uint64_t{1} << pick(1, 4)});
  }
  for (EventId id = 0, steps = pick(0, 80); id < steps; ++id) {
    const Decision decision{pick<EventId>(kNoEvent, id - 1), pick<std::uint8_t>(0, 1)};
    replay.recording.steps.push_back({pick<ThreadId>(0, threads - 1), decision});
  }
  return replay;
}

// Users keep tokens, so these bytes must never change.
TEST(ReplayFormat, IsAsItsHeaderDescribes) {
  Replay replay;
  replay.recording = {true, {{0, {}}, {1, {kNoEvent, 1}}, {1, {0, 0}}}, {200}};
  replay.recording.environment.finds_uninitialised = false;
  replay.assumptions->threads.add({0, 0});
  replay.assumptions->mixed_size_words.add({0x4000, 8});
  const TokenBytes bytes{3, 1, 0xc8, 1, 1, 0, 0, 1, 0x80, 0x80, 1, 8, 0, 3, 9};
  EXPECT_EQ(encoded(replay), bytes);
  EXPECT_TRUE(decoded(bytes) == replay);
}

TEST(ReplayFormat, HoldsTheEnvironmentsChoices) {
  const TokenBytes bytes{12, 1, 0, 0, 1, 0, 3, 1, 1, 0, 1, 0, 0};
  const Replay replay = decoded(bytes).value_or(Replay{});
  EXPECT_TRUE(replay.recording.takes_revised_steps);
  EXPECT_TRUE((replay.recording.reuses == std::vector<Reuse>{{{0, 2}, {1, 0}, false}}));
  EXPECT_EQ(replay.assumptions->number_of(0), 1);
  EXPECT_EQ(encoded(replay), bytes);
}

TEST(ReplayFormat, HoldsACourse) {
  const TokenBytes bytes{48, 1, 0x80, 2, 7, 0, 0};
  const Replay replay = decoded(bytes).value_or(Replay{});
  EXPECT_TRUE((replay.recording.environment == Environment{Environment::Role::kReplayed, {{256, 7}}, true}));
  EXPECT_EQ(encoded(replay), bytes);
}

TEST(ReplayFormat, AnExecutionThatDoesNotFitLeavesTheScheduleEmpty) {
  Replay replay;
  replay.recording.steps.resize(sizeof(Schedule::bytes) - 3);
  EXPECT_EQ(encoded(replay).size(), sizeof(Schedule::bytes));
  replay.recording.steps.emplace_back();
  EXPECT_TRUE(encoded(replay).empty());
}

TEST(ReplayFormat, MalformedBytesAreRefused) {
  EXPECT_TRUE(decoded({0, 0, 0}));
  EXPECT_FALSE(decoded({})) << "no flags";
  EXPECT_FALSE(decoded({64, 0, 0})) << "an unknown flag";
  EXPECT_FALSE(decoded({8, 1, 0, 0, 0, 1, 1, 0})) << "two threads with one id";
  EXPECT_FALSE(decoded({8, 0, 1, 0, 0, 0, 1, 0, 0, 0})) << "an id that a block takes";
  EXPECT_FALSE(decoded({0, 0})) << "no count of locations";
  EXPECT_FALSE(decoded({2, 1, 0x80, 2, 0, 0})) << "an input byte of 256";
  EXPECT_FALSE(decoded({0, 1, 2, 0, 0})) << "a parent that does not exist";
  EXPECT_FALSE(decoded({0, 1, 0, kMaxThreads, 0})) << "too many siblings";
  EXPECT_FALSE(decoded({0, 0, 1, 16, 0})) << "a location of no bytes";
  EXPECT_FALSE(decoded({0, 0, 1, 16, 3})) << "a location of 3 bytes";
  EXPECT_FALSE(decoded({0, 0, 1, 16, 32})) << "a location of 32 bytes";
  EXPECT_FALSE(decoded({0, 0, 0, 0, 4})) << "a source before the first step";
  EXPECT_FALSE(decoded({0, 0, 0, 0x80})) << "a number that does not end";
  EXPECT_FALSE(decoded({0, 0, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 2})) << "a number of 65 bits";
}

// Both are the first child of main. The list keeps only one, so the step's thread 2 would not be in it.
TEST(ReplayFormat, AThreadThatIsListedTwiceIsRefused) { EXPECT_FALSE(decoded({0, 2, 0, 0, 0, 0, 0, 2})); }

TEST(ReplayFormat, CountsBeyondTheLimitsAreRefused) {
  const auto then_zeros = [](TokenBytes bytes) {
    bytes.resize(1000);
    return bytes;
  };
  const auto children_of_main = [](std::uint8_t count) {
    TokenBytes bytes{0, count};
    for (std::uint8_t birth = 0; birth < count; ++birth) bytes.insert(bytes.end(), {0, birth});
    return bytes;
  };
  EXPECT_TRUE(decoded(then_zeros(children_of_main(kMaxThreads - 1))));
  EXPECT_FALSE(decoded(then_zeros(children_of_main(kMaxThreads))));
  EXPECT_TRUE(decoded(then_zeros({2, 0x80, 2}))) << "256 bytes of input";
  EXPECT_FALSE(decoded(then_zeros({2, 0x81, 2})));
}

RC_GTEST_PROP(ReplayFormatProperty, DecodesWhatItEncoded, ()) {
  const Replay replay = any_replay();
  const bool is_same = decoded(encoded(replay)) == replay;
  RC_ASSERT(is_same);
}

RC_GTEST_PROP(ReplayFormatProperty, DamagedBytesAreRefusedOrNameOnlyThreadsAndStepsThatExist, ()) {
  TokenBytes bytes{0, 2, 0, 0, 0, 1, 1, 16, 8, 0, 7, 14, 4, 27, 2};
  for (int count = pick(1, 2); count > 0; --count) bytes[pick<std::size_t>(0, 14)] = pick<std::uint8_t>(0, 40);
  if (pick<bool>(0, 1)) bytes[pick<std::size_t>(0, 14)] |= 0x80U;
  const std::optional<Replay> replay = decoded(bytes);
  RC_TAG(replay ? "accepted" : "refused");
  if (!replay) return;
  EventId id = 0;
  for (const auto& [thread, decision] : replay->recording.steps) {
    RC_ASSERT((thread <= replay->assumptions->threads.size() && decision.variant <= 1));
    RC_ASSERT((decision.source >= kNoEvent && decision.source < id));
    ++id;
  }
}

}  // namespace
}  // namespace fencepost::checker
