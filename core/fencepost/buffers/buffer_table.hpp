#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>

namespace fencepost::detail {

// Names a free list's buffers 1, 2, 3..., so that a name and a tag fit one word. Block k holds the names from 2^k up to
// 2^(k+1), and never moves. Adding is lock-free.
template <class Buffer>
class BufferTable {
 public:
  explicit BufferTable(std::uint32_t limit) noexcept : limit_(limit) {}
  BufferTable(const BufferTable&) = delete;
  BufferTable& operator=(const BufferTable&) = delete;
  ~BufferTable() { shrink_to(0); }

  [[nodiscard]] std::uint32_t size() const noexcept { return size_.load(std::memory_order_relaxed); }

  // Takes the next name, whose slot the caller fills. Throws std::bad_alloc, having taken none, at the limit or when
  // there is no memory for a block.
  std::uint32_t add() {
    std::uint32_t last = size();
    do {
      if (last == limit_) throw std::bad_alloc();
      ensure_block(block_of(last + 1));
    } while (!size_.compare_exchange_weak(last, last + 1, std::memory_order_relaxed, std::memory_order_relaxed));
    return last + 1;
  }

  // Relaxed: the add() that gave this name saw the block, and happens before whoever has learnt the name.
  Buffer*& operator[](std::uint32_t index) noexcept {
    return blocks_[block_of(index)].load(std::memory_order_relaxed)[index - std::bit_floor(index)];
  }

  // Forgets the names above `size` and frees their blocks. No other thread may be using the table.
  void shrink_to(std::uint32_t size) noexcept {
    size_.store(size, std::memory_order_relaxed);
    for (std::size_t block = size == 0 ? 0 : block_of(size) + 1; block < blocks_.size(); ++block) {
      Buffer** const slots = blocks_[block].exchange(nullptr, std::memory_order_relaxed);
      if (slots == nullptr) break;  // Blocks are made in order.
      delete[] slots;
    }
  }

 private:
  static std::size_t block_of(std::uint32_t index) noexcept {
    return static_cast<std::size_t>(std::bit_width(index >> 1));
  }

  void ensure_block(std::size_t block) {
    // Acquire, here and when the CAS fails: the winner's zeroing of the block comes before our write to a slot.
    Buffer** slots = blocks_[block].load(std::memory_order_acquire);
    if (slots != nullptr) return;
    Buffer** const fresh = new Buffer*[std::size_t{1} << block]();
    // Release: publishes the zeroed block to those two acquires.
    if (!blocks_[block].compare_exchange_strong(slots, fresh, std::memory_order_release, std::memory_order_acquire)) {
      delete[] fresh;
    }
  }

  const std::uint32_t limit_;
  std::atomic<std::uint32_t> size_{0};
  std::array<std::atomic<Buffer**>, 32> blocks_{};
};

}  // namespace fencepost::detail
