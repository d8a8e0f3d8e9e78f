// The bits of an id and of a slot. A slot is one word, so one load checks an id and yields its method.
//
//                |  63..49  | 48 |            47..3            |  2..0  |
//   id           | gen high |  0 | slot index                  | gen low |
//   live slot    | gen high |  0 | slot index ^ address / 8    | gen low |
//   vacant slot  | gen high |  1 | next run : 30 | length : 15 | gen low |
//
// The 18-bit generation lies in the bits that an address leaves clear. So a slot XOR its live id is the address, and
// XOR any other id of that slot it has some of those bits set.
//
// A slot's generation is that of its live id, or else of the next id that it will hand out. It never falls, and it
// rises whenever an id dies, so no id is ever made twice. A vacant slot's link counts only while it is the first of a
// run on some list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/method_id.hpp>

namespace fencepost::method_ids_detail {

using Word = std::uint64_t;
using Index = std::uint32_t;

inline constexpr Word kLastGeneration = (Word{1} << 18) - 1;
inline constexpr Word kVacant = Word{1} << 48;
inline constexpr Word kAddressMask = kVacant - 8;
inline constexpr Word kGenerationMask = ~(kVacant | kAddressMask);
inline constexpr unsigned kLengthShift = 3;
inline constexpr unsigned kNextShift = 18;
inline constexpr Index kLongestRun = (1U << (kNextShift - kLengthShift)) - 1;
inline constexpr Index kNoIndex = (1U << (48 - kNextShift)) - 1;

// Adjacent slots of one segment.
struct Run {
  Index start = 0;
  Index length = 0;

  [[nodiscard]] constexpr bool empty() const noexcept { return length == 0; }
  [[nodiscard]] constexpr Index end() const noexcept { return start + length; }
  [[nodiscard]] constexpr Run first(std::size_t most) const noexcept {
    return {start, most < length ? static_cast<Index>(most) : length};
  }
  [[nodiscard]] constexpr Run after(Index count) const noexcept { return {start + count, length - count}; }
};

// A run in one word, its end above its start, so that adding to the word takes from the run's front.
constexpr Word packed(Run run) noexcept { return Word{run.end()} << 32 | run.start; }
constexpr Run unpacked(Word bits) noexcept {
  return {static_cast<Index>(bits), static_cast<Index>(bits >> 32) - static_cast<Index>(bits)};
}

constexpr Word generation_of(Word word) noexcept { return word >> 49 << 3 | (word & 7); }
constexpr Word generation_bits(Word generation) noexcept { return generation >> 3 << 49 | (generation & 7); }

// In bytes. An id with the vacant bit is out of any table's range.
constexpr Word offset_of(MethodId id) noexcept { return static_cast<Word>(id) & ~kGenerationMask; }
constexpr Word index_of(MethodId id) noexcept { return offset_of(id) / sizeof(Word); }
// The id that a slot holding `word` has, or will hand out next.
constexpr MethodId id_in(Word index, Word word) noexcept {
  return static_cast<MethodId>((word & kGenerationMask) + index * sizeof(Word));
}
constexpr MethodId make_id(Word index, Word generation) noexcept { return id_in(index, generation_bits(generation)); }

// Zero if a slot can hold the address. Null borrows, and so sets the high bits.
constexpr Word misfit_bits(std::uintptr_t address) noexcept { return (address | (address - 8)) & ~kAddressMask; }
constexpr Word live_word(std::uintptr_t address, MethodId id) noexcept { return address ^ static_cast<Word>(id); }
constexpr bool is_live(Word word) noexcept { return (word & kVacant) == 0; }

// What a live word becomes when its id dies. The ones carry an overflow from the generation's low part to its high.
constexpr Word dead_word(Word word) noexcept { return (((word | ~kGenerationMask) + 1) & kGenerationMask) | kVacant; }
constexpr bool has_generation(Word word, Word generation) noexcept {
  return (word & kGenerationMask) == generation_bits(generation);
}

// The address that `id` names in a slot holding `word`, or 0.
constexpr std::uintptr_t address_named(Word word, MethodId id) noexcept {
  const Word address = word ^ static_cast<Word>(id);
  // Stronger than [[unlikely]], with which compilers use a conditional move, and each use then waits for the test.
  if (__builtin_expect_with_probability((address & ~kAddressMask) != 0, true, 0.0001)) return 0;
  return address;
}

constexpr Word linked_word(Index length, Index next, Word word) noexcept {
  return kVacant | Word{next} << kNextShift | Word{length} << kLengthShift | (word & kGenerationMask);
}
constexpr Index linked_length(Word word) noexcept { return static_cast<Index>(word >> kLengthShift) & kLongestRun; }
constexpr Index linked_next(Word word) noexcept { return static_cast<Index>(word >> kNextShift) & kNoIndex; }

// What a redefinition leaves in a cache that has no live id: the version that the next id must name. It is no id.
constexpr MethodId pending(std::uintptr_t address) noexcept { return static_cast<MethodId>(kVacant | address); }
constexpr std::uintptr_t address_pending(MethodId cached) noexcept {
  const Word address = static_cast<Word>(cached) ^ kVacant;
  return (address & ~kAddressMask) == 0 ? address : 0;
}

}  // namespace fencepost::method_ids_detail
