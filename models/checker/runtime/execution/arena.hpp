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
  void reset(ThreadId thread) {
    top_ = unpublished_ = layout::heap(thread).begin;
    end_ = layout::heap(thread).end;
    blocks_.clear();
    freed.clear();
    publish();
  }

  /// Null if the arena is used up.
  Block* allocate(std::size_t size, std::size_t alignment) {
    const Address address = (top_ + alignment - 1) & ~(alignment - 1);
    if (address >= end_ || Block::room_for(size) > end_ - address) return nullptr;
    top_ = address + Block::room_for(size);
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
    unpublished_ = top_;
    retries = false;
    scrapped.clear();
  }
  [[nodiscard]] bool is_unpublished(Address address) const { return Range{unpublished_, top_}.contains(address); }

  void transfer(auto& archive, ThreadId thread) {
    archive.values(top_, unpublished_, retries);
    archive.items(blocks_);
    archive.items(freed);
    archive.items(scrapped);
    archive.memory({layout::heap(thread).begin, top_});
  }

  /// What this thread has freed, wherever it came from, and an allocator would give back to it, last first.
  std::vector<Block> freed;
  /// Whether a CAS has failed since the thread last wrote, and the unpublished blocks that it has freed since then.
  bool retries = false;
  std::vector<Block> scrapped;

 private:
  Address top_ = 0;
  Address end_ = 0;
  Address unpublished_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace fencepost::checker
