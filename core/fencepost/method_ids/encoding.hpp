// The bits of an id and of a slot. A slot is one word, so one load checks an id and yields its method.
//
//   id           | slot index : 46                   | generation : 18 |
//   live slot    | method address / 8 : 45       | 0 | generation : 18 |
//   empty slot   | 0                             | 0 | generation : 18 |
//   linked slot  | next run : 30 | length : 15   | 1 | generation : 18 |
//
// A slot's generation is that of its live id, or else of the next id that it will hand out. It never falls, and it
// rises whenever an id dies, so no id is ever made twice. A linked slot is the first of a run of slots on some list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/method_id.hpp>

namespace fencepost::method_ids_detail {

using Word = std::uint64_t;
using Index = std::uint32_t;

inline constexpr unsigned kGenerationBits = 18;
inline constexpr unsigned kLengthShift = 19;
inline constexpr unsigned kNextShift = 34;
inline constexpr unsigned kAddressShift = 16;
inline constexpr Word kLinked = Word{1} << kGenerationBits;
inline constexpr Word kGenerationMask = kLinked - 1;
inline constexpr Word kAddressMask = (Word{1} << 48) - 8;
inline constexpr Index kLongestRun = (1U << (kNextShift - kLengthShift)) - 1;
inline constexpr Index kNoIndex = (1U << (64 - kNextShift)) - 1;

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

constexpr Word generation_of(Word word) noexcept { return word & kGenerationMask; }
constexpr Word generation_of(MethodId id) noexcept { return generation_of(static_cast<Word>(id)); }
constexpr Word index_of(MethodId id) noexcept { return static_cast<Word>(id) >> kGenerationBits; }
constexpr MethodId make_id(Word index, Word generation) noexcept {
  return static_cast<MethodId>(index << kGenerationBits | generation);
}

// Zero if a slot can hold the address. Null borrows, and so sets the high bits.
constexpr Word misfit_bits(std::uintptr_t address) noexcept { return (address | (address - 8)) & ~kAddressMask; }
constexpr Word live_word(std::uintptr_t address, Word generation) noexcept {
  return address << kAddressShift | generation;
}
constexpr bool is_live(Word word) noexcept { return (word & kLinked) == 0 && word > kGenerationMask; }

// What a live word becomes when its id dies.
constexpr Word dead_word(Word word) noexcept { return generation_of(word) + 1; }

// The address that `id` names in a slot holding `word`, or 0.
constexpr std::uintptr_t address_named(Word word, MethodId id) noexcept {
  const Word rest = word ^ generation_of(id);
  if ((rest & (kLinked | kGenerationMask)) != 0) [[unlikely]] {
    return 0;
  }
  return rest >> kAddressShift;
}

constexpr Word linked_word(Index length, Index next, Word generation) noexcept {
  return Word{next} << kNextShift | Word{length} << kLengthShift | kLinked | generation;
}
constexpr Index linked_length(Word word) noexcept { return static_cast<Index>(word >> kLengthShift) & kLongestRun; }
constexpr Index linked_next(Word word) noexcept { return static_cast<Index>(word >> kNextShift); }

}  // namespace fencepost::method_ids_detail
