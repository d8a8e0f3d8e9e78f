// One thread's heap. It hands out addresses in order, so they depend on that thread's own history alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/execution/identity.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// A point in a thread's run.
struct Moment {
  ThreadId thread = 0;
  std::uint16_t epoch = 0;
  std::uint32_t serial = 0;  ///< Grows with each of the thread's allocations and frees.
};

struct Block {
  Address address = 0;
  std::size_t size = 0;
  std::size_t room = 0;  ///< Up to the next block.
  Identity allocation;   ///< Its own, unless it has been handed out again.
  Moment made;           ///< This counts as a write.
  Moment ended;
  Allocator allocator = Allocator::kMalloc;
  bool freed = false;
  bool exposed = false;  ///< The program has made a number of its address.

  /// Whether glibc could meet such a request with this block, whose size it has rounded up.
  [[nodiscard]] bool could_hold(std::size_t request) const {
    return request <= ((std::max<std::size_t>(size, 24) + 7) | 15U) - 7 && request < room;
  }
  [[nodiscard]] Range bytes() const { return {address, address + size}; }
  /// Leaves a gap between blocks, in which an overrun is caught.
  [[nodiscard]] static std::size_t room_for(std::size_t size) {
    return (size + kGapAfterBlock + 15) & ~std::size_t{15};
  }
};

class Arena {
 public:
  explicit Arena(Range memory = {}) : memory_(memory) {}

  /// Null if the arena is used up.
  Block* allocate(std::size_t size, std::size_t alignment) {
    const Address address = (memory_.begin + used_ + alignment - 1) & ~(alignment - 1);
    if (address >= memory_.end || Block::room_for(size) > memory_.end - address) return nullptr;
    used_ = address + Block::room_for(size) - memory_.begin;
    Block& block = blocks_.emplace_back();
    block.address = address;
    block.size = size;
    block.room = Block::room_for(size);
    block.allocation = identity_of(block);
    last_found_ = blocks_.size() - 1;
    return &block;
  }

  /// The block whose room holds the address, if any.
  Block* find(Address address) {
    const auto holds = [&](const Block& block) { return address - block.address < block.room; };
    if (last_found_ < blocks_.size() && holds(blocks_[last_found_])) return &blocks_[last_found_];
    const auto next = std::ranges::upper_bound(blocks_, address, {}, &Block::address);
    last_found_ = static_cast<std::size_t>(next - blocks_.begin()) - 1;
    return next != blocks_.begin() && holds(*(next - 1)) ? &*(next - 1) : nullptr;
  }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  Block& block(Identity identity) { return blocks_[identity.block]; }
  [[nodiscard]] Identity identity_of(const Block& block) const {
    return {layout::owner(block.address), static_cast<std::uint32_t>(&block - blocks_.data())};
  }

  /// The thread has written something that another could read, so others may know any of its blocks.
  void publish() {
    published_ = used_;
    scrapped.clear();
  }
  [[nodiscard]] bool is_unpublished(Address address) const {
    return Range{published_, used_}.contains(address - memory_.begin);
  }

  void transfer(auto& archive) {
    archive.values(used_, published_, calls);
    archive.items(blocks_);
    archive.items(freed);
    archive.items(scrapped);
    archive.memory({memory_.begin, memory_.begin + used_});
  }

  std::uint32_t calls = 0;  ///< This thread's allocations and frees.
  /// For sampling: what this thread has freed, wherever it came from, and would be given back, last first.
  std::vector<Block> freed;
  /// The unpublished blocks that it has freed since a CAS failed.
  std::vector<Block> scrapped;

 private:
  Range memory_;
  std::size_t used_ = 0;
  std::size_t published_ = 0;  // Other threads may know the blocks in so many bytes.
  std::vector<Block> blocks_;
  std::size_t last_found_ = 0;  // Only a hint.
};

}  // namespace fencepost::checker
