// Tells the runtime which registers and bytes are certain to be overwritten, unread, after an atomic operation. A loop
// that starts each round there is in the same state whatever they hold.
//
// On x86-64 the command puts one marker for each straight after the call: a no-op that carries four bytes.
#pragma once

#include <array>
#include <cstdint>

namespace fencepost::checker {

struct DeadState {
  static constexpr std::array<std::uint8_t, 3> kNoOp = {0x0f, 0x1f, 0x80};
  static constexpr std::uint8_t kMark = 0xfe;
  static constexpr std::uint8_t kFramePointer = 5;

  std::int16_t offset;
  std::uint8_t base : 4;  ///< rbx, r12, r13, r14, r15, or kFramePointer.
  std::uint8_t size : 4;  ///< Of the memory at `offset` from `base`. Zero for that register itself.
  std::uint8_t mark = kMark;
};
static_assert(sizeof(DeadState) == 4);

}  // namespace fencepost::checker
