// The blocks that no loader owns, on one lock-free stack a size. The store grows only when every stack is empty, so
// memory follows the peak of blocks in use whatever the mix of sizes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <fencepost/method_ids/run_lists.hpp>

namespace fencepost::method_ids_detail {

template <MethodIdSizes kSizes>
class BlockPool {
 public:
  [[nodiscard]] const SlotStore<kSizes>& store() const noexcept { return store_; }

  // A block of `length` slots, a power of two within the sizes; or a smaller one, if that saves growing.
  Run take(Index length) {
    for (Index larger = length; larger <= kSizes.largest_block; larger *= 2) {
      if (const Run block = stack_for(larger).pop(store_); !block.empty()) {
        return split(block, length);
      }
    }
    for (Index smaller = length / 2; smaller >= kSizes.first_block; smaller /= 2) {
      if (const Run block = stack_for(smaller).pop(store_); !block.empty()) {
        return block;
      }
    }
    return split(store_.grow(), length);
  }

  // Takes back a block with no live id and no retired slot.
  void put(Run block) noexcept { stack_for(block.length).push(store_, block); }

  // Takes back a block with no live id, less each smallest block in it that has a retired slot.
  void salvage(Run block) noexcept {
    if (!has_retired_slot(block)) {
      put(block);
    } else if (block.length > kSizes.first_block) {
      salvage(block.after(block.length / 2));
      salvage(block.first(block.length / 2));
    }
  }

 private:
  RunStack& stack_for(Index length) noexcept {
    return free_[static_cast<std::size_t>(std::countr_zero(length / kSizes.first_block))];
  }

  // Keeps the first `length` slots and frees the rest, from the far end, so that they are taken in address order.
  Run split(Run run, Index length) noexcept {
    while (run.length > length) {
      const Index kept = run.length > kSizes.largest_block ? run.length - kSizes.largest_block : run.length / 2;
      put(run.after(kept));
      run = run.first(kept);
    }
    return run;
  }

  [[nodiscard]] bool has_retired_slot(Run block) const noexcept {
    const Slot* slots = &store_[block.start];
    // Relaxed: the block is the caller's.
    return std::any_of(slots, slots + block.length, [](const Slot& slot) {
      return has_generation(slot.load(std::memory_order_relaxed), kSizes.generations);
    });
  }

  SlotStore<kSizes> store_;
  // A cache line away from the directory, which every resolve reads.
  alignas(64) std::array<RunStack, std::bit_width(kSizes.largest_block / kSizes.first_block)> free_;
};

}  // namespace fencepost::method_ids_detail
