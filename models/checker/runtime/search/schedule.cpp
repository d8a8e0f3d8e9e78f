#include "models/checker/runtime/search/schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace fencepost::checker {

void encode(const Recording& recording, const SearchAssumptions& assumptions, Schedule& schedule) {
  std::vector<std::uint8_t> bytes;
  const auto put = [&](std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) bytes.push_back(static_cast<std::uint8_t>(number | 0x80U));
    bytes.push_back(static_cast<std::uint8_t>(number));
  };
  const Environment& environment = recording.environment;
  const bool has_course = environment.role != Environment::Role::kFixed;
  const bool has_choices = !recording.reuses.empty() || assumptions.ordered_ids() != 0;
  put((recording.reuses_memory ? 1U : 0U) | (recording.input.empty() ? 0U : 2U) |
      (recording.takes_revised_steps ? 4U : 0U) | (has_choices ? 8U : 0U) |
      (environment.finds_uninitialised ? 16U : 0U) | (has_course ? 32U : 0U));
  if (!recording.input.empty()) put(recording.input.size());
  for (const std::uint8_t byte : recording.input) put(byte);
  if (has_course) put(environment.course.size());
  for (const auto& [unknown, value] : environment.course) {
    put(unknown);
    put(value);
  }
  const std::vector threads(assumptions.threads.begin(), assumptions.threads.end());
  put(threads.size());
  for (const auto& [parent, birth] : threads) {
    put(parent);
    put(birth);
  }
  if (has_choices) put(recording.reuses.size());
  for (const Reuse& reuse : recording.reuses) {
    for (const Identity identity : {reuse.given_up, reuse.taker}) {
      put(identity.thread);
      put(identity.block + 1U);
    }
    put(reuse.at_finish ? 1 : 0);
  }
  for (std::size_t thread = 0; has_choices && thread <= threads.size(); ++thread)
    put(assumptions.number_of(static_cast<ThreadId>(thread)));
  const std::vector mixed_size_words(assumptions.mixed_size_words.begin(), assumptions.mixed_size_words.end());
  put(mixed_size_words.size());
  for (const auto& [address, size] : mixed_size_words) {
    put(address);
    put(size);
  }
  EventId id = 0;
  for (const auto& [thread, decision] : recording.steps) {
    const auto distance = static_cast<std::uint64_t>(decision.source == kNoEvent ? 0 : id - decision.source);
    put((distance * 2 + decision.variant) * (threads.size() + 1) + thread);
    ++id;
  }
  schedule.size = bytes.size() <= schedule.bytes.size() ? static_cast<std::uint32_t>(bytes.size()) : 0;
  std::copy_n(bytes.begin(), schedule.size, schedule.bytes.begin());
}

std::optional<Recording> decode(const Schedule& schedule, SearchAssumptions& assumptions) {
  std::size_t position = 0;
  bool malformed = false;
  const auto take = [&](std::uint64_t limit) -> std::uint64_t {
    std::uint64_t number = 0;
    for (unsigned shift = 0; position < schedule.size && shift < 63; shift += 7) {
      const std::uint8_t byte = schedule.bytes[position++];
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80 && number < limit) return number;
      if (byte < 0x80) break;
    }
    malformed = true;
    return 0;
  };
  const std::uint64_t flags = take(64);
  Recording recording{(flags & 1U) != 0, {}, {}, (flags & 4U) != 0};
  if ((flags & 2U) != 0) recording.input.resize(take(kProgramInputBytes + 1));
  for (std::uint8_t& byte : recording.input) byte = static_cast<std::uint8_t>(take(256));
  recording.environment.finds_uninitialised = (flags & 16U) != 0;
  if ((flags & 32U) != 0) recording.environment.role = Environment::Role::kReplayed;
  for (std::uint64_t count = (flags & 32U) != 0 ? take(schedule.size) : 0; count > 0 && !malformed; --count) {
    const std::uint64_t unknown = take(UINT64_MAX);
    recording.environment.course[unknown] = take(UINT64_MAX);
  }
  const std::uint64_t threads = take(kMaxThreads) + 1;
  for (std::uint64_t i = 1; i < threads; ++i) {
    assumptions.threads.add({static_cast<ThreadId>(take(threads)), static_cast<std::uint16_t>(take(kMaxThreads))});
  }
  malformed |= assumptions.threads.size() + 1 < threads;  // One was listed twice.
  if ((flags & 8U) != 0) {
    const auto take_identity = [&] {
      return Identity{static_cast<ThreadId>(take(threads)), static_cast<std::uint32_t>(take(1U << 28U)) - 1U};
    };
    recording.reuses.resize(take(SearchAssumptions::kMaxReuses + 1));
    for (Reuse& reuse : recording.reuses) {
      reuse = {take_identity(), take_identity(), take(2) != 0};
      malformed |= (reuse.given_up.block == Identity::kThreadId) != (reuse.taker.block == Identity::kThreadId);
    }
    ThreadSet numbers = 0;
    for (std::uint64_t thread = 0; thread < threads; ++thread) {
      const auto number = static_cast<ThreadId>(take(threads));
      assumptions.set_number(static_cast<ThreadId>(thread), number);
      numbers |= only(number);
    }
    malformed |= std::cmp_not_equal(std::popcount(numbers), threads);
  }
  for (std::uint64_t count = take(SearchAssumptions::kMaxMixedSizeWords + 1); count > 0 && !malformed; --count) {
    const MixedSizeWord word{take(~Address{0}), take(sizeof(Value) + 1)};
    malformed |= !std::has_single_bit(word.size);
    assumptions.mixed_size_words.add(word);
  }
  while (position < schedule.size && !malformed) {
    const std::size_t id = recording.steps.size();
    const std::uint64_t step = take((id + 1) * 2 * threads);
    const std::uint64_t distance = step / threads / 2;
    recording.steps.push_back({static_cast<ThreadId>(step % threads),
                               {distance == 0 ? kNoEvent : static_cast<EventId>(id - distance),
                                static_cast<std::uint8_t>(step / threads % 2)}});
  }
  if (malformed) return std::nullopt;
  return recording;
}

}  // namespace fencepost::checker
