// Names for what the environment gives out and may give out again: a heap block's address, and a thread's id.
#pragma once

#include <compare>
#include <cstdint>

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

/// A block must go back by the way that it came.
enum class Allocator : std::uint8_t { kMalloc, kNew, kNewArray };

/// It does not depend on addresses, so a replay token can hold it.
struct Identity {
  static constexpr std::uint32_t kThreadId = UINT32_MAX;

  ThreadId thread = 0;
  std::uint32_t block = kThreadId;  ///< How many blocks that thread had allocated before; or it is the thread's own id.

  auto operator<=>(const Identity&) const = default;
};

/// Two that a thread has found to differ, the lesser first.
struct Comparison {
  Identity one;
  Identity other;
  int epoch = 0;  ///< When it last did.
};

/// `taker` may be given what `given_up` had.
struct Reuse {
  Identity given_up;
  Identity taker;
  bool at_finish = false;  ///< For an id: its thread is detached, so it is given up with no join.

  bool operator==(const Reuse&) const = default;
};

}  // namespace fencepost::checker
