// One thread's heap. It hands out addresses in order, so they depend on that thread's own history alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

struct Block {
  Address address;
  std::size_t size;
  bool freed;

  /// Leaves at least one byte between blocks, at which an overrun is caught.
  [[nodiscard]] static std::size_t room_for(std::size_t size) { return (size + 16) & ~std::size_t{15}; }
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
    return &block;
  }

  /// The block whose room holds the address, if any.
  Block* find(Address address) {
    const auto next = std::ranges::upper_bound(blocks_, address, {}, &Block::address);
    if (next == blocks_.begin()) return nullptr;
    Block& block = *(next - 1);
    return address - block.address < Block::room_for(block.size) ? &block : nullptr;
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
    archive.values(used_, published_);
    archive.items(blocks_);
    archive.items(freed);
    archive.items(scrapped);
    archive.memory({memory_.begin, memory_.begin + used_});
  }

  /// What this thread has freed, wherever it came from, and an allocator would give back to it, last first.
  std::vector<Block> freed;
  /// The unpublished blocks that it has freed since a CAS failed.
  std::vector<Block> scrapped;

 private:
  Range memory_;
  std::size_t used_ = 0;
  std::size_t published_ = 0;  // Other threads may know the blocks in so many bytes.
  std::vector<Block> blocks_;
};

}  // namespace fencepost::checker
