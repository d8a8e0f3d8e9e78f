// A method, and tables small enough to explore in full.
#pragma once

#include <cstdint>
#include <fencepost/method_ids.hpp>

namespace fencepost::method_ids_test {

struct alignas(8) Method {
  int code = 0;
};

// Two sizes of block, in 16 slots.
inline constexpr MethodIdSizes kTiny{.first_block = 2, .largest_block = 4, .segment = 4, .segments = 4};

// Three ids a block, so that threads share one.
inline constexpr MethodIdSizes kRoomyBlocks{.first_block = 4, .largest_block = 4, .segment = 4, .segments = 4};

// Room for `ids` ids, each in a segment of its own.
constexpr MethodIdSizes room_for(std::uint32_t ids) {
  return {.first_block = 2, .largest_block = 2, .segment = 2, .segments = ids};
}

// With one slot, every add after the first reuses it.
inline constexpr MethodIdSizes kOneSlot = room_for(1);

}  // namespace fencepost::method_ids_test
