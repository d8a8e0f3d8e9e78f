// A vector clock: how many events of each thread lie in a set that is closed under program order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

/// Operations take the number of eight-thread blocks in use, so that a small program touches one block only.
class View {
 public:
  static constexpr std::size_t kLanes = 8;

  int operator[](ThreadId thread) const { return blocks_[thread / kLanes][thread % kLanes]; }

  void clear(std::size_t width) {
    for_each(width, [&](std::size_t i) { blocks_[i] = Block{}; });
  }

  void assign(const View& other, std::size_t width) {
    for_each(width, [&](std::size_t i) { blocks_[i] = other.blocks_[i]; });
  }

  void join(const View& other, std::size_t width) {
    for_each(width, [&](std::size_t i) { blocks_[i] = max(blocks_[i], other.blocks_[i]); });
  }

  /// Raises one thread's count. Whole-block arithmetic spares the next vector load a store-forwarding stall.
  void raise(ThreadId thread, int count) {
    constexpr Block kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
    const Block lane = kLaneNumbers == static_cast<std::int16_t>(thread % kLanes);
    Block& block = blocks_[thread / kLanes];
    block = max(block, lane & static_cast<std::int16_t>(count));
  }

  [[nodiscard]] bool within(const View& other, std::size_t width) const {
    Block beyond{};
    for_each(width, [&](std::size_t i) { beyond |= blocks_[i] > other.blocks_[i]; });
    return __builtin_bit_cast(Value, beyond) == 0;
  }

 private:
  using Block = std::int16_t __attribute__((vector_size(16)));

  static Block max(Block a, Block b) { return a > b ? a : b; }

  template <class Body>
  static void for_each(std::size_t width, Body body) {
    body(0);
    for (std::size_t i = 1; i < width; ++i) {
      body(i);
      asm("");  // Keeps the compiler from turning a loop of one or two rounds into a call of memcpy.
    }
  }

  std::array<Block, kMaxThreads / kLanes> blocks_{};
};

}  // namespace fencepost::checker
