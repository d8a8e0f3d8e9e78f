#pragma once

#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include <fencepost/buffers/buffer_table.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>

namespace fencepost {

// The source of buffers: a lock-free stack of batches of free ones, and the heap when that is empty. Any threads may
// allocate and release together. A thread that does either often should go through a BufferCache.
//
// No read of freed memory: a buffer is freed only by trim(), when no pop is under way.
// No ABA: the head holds a 32-bit tag that counts pops. A pop can be fooled only if other threads make an exact
// multiple of 2^32 pops between its load and its CAS, and leave the same buffer on top.
//
// It must outlive its buffers' handles, chains, caches and retire lists.
template <class T, std::size_t Capacity>
class FreeList {
 public:
  using Buffer = ChunkBuffer<T, Capacity>;
  using Handle = BufferHandle<T, Capacity>;

  // At most `max_buffers` exist at a time, wherever they are.
  explicit FreeList(std::uint32_t max_buffers = UINT32_MAX) noexcept : table_(max_buffers) {}
  FreeList(const FreeList&) = delete;
  FreeList& operator=(const FreeList&) = delete;
  ~FreeList() {
    trim();
    assert(buffer_count() == 0 && "a buffer outlives its free list");
  }

  // An empty buffer. Throws std::bad_alloc, and changes nothing, if none is free and none can be made.
  [[nodiscard]] Handle allocate() {
    Buffer* const buffer = take_batch();
    if (buffer->next_ != nullptr) push_batch(buffer->next_);
    buffer->size_ = 0;
    return Handle(buffer);
  }

  // Makes buffers until `count` exist, so that a pause need not call the allocator. Throws std::bad_alloc.
  void reserve(std::size_t count) {
    while (buffer_count() < count) push_batch(create());
  }

  // The buffers that exist: free, cached or in use.
  [[nodiscard]] std::size_t buffer_count() const noexcept { return table_.size(); }

  // Gives all but `keep` of the free buffers back to the heap, and returns how many went. Those in caches stay.
  // Call it at a quiet point, such as a safepoint: no other thread may allocate or release a buffer of this list
  // meanwhile. They may go on holding, filling, retiring and reading the buffers that they have.
  std::size_t trim(std::size_t keep = 0) noexcept {
    // Freeing a buffer renames another, so the stack, which holds names, is emptied first.
    Buffer* free = nullptr;
    while (Buffer* batch = pop_batch()) {
      while (batch != nullptr) Buffer::push_onto(free, Buffer::pop_from(batch));
    }
    Buffer* kept = nullptr;
    for (; keep > 0 && free != nullptr; --keep) Buffer::push_onto(kept, Buffer::pop_from(free));

    const std::uint32_t before = table_.size();
    std::uint32_t last = before;
    for (; free != nullptr; --last) {
      Buffer* const buffer = Buffer::pop_from(free);
      name(table_[last], buffer->index_);
      delete buffer;
    }
    table_.shrink_to(last);
    while (kept != nullptr) Handle(Buffer::pop_from(kept)).reset();
    return before - last;
  }

 private:
  friend class BufferCache<T, Capacity>;
  friend typename Buffer::ReturnHome;

  // The head is a tag in its high half, and the top batch's index, or 0, in its low half.
  static constexpr std::uint64_t kOnePop = std::uint64_t{1} << 32;
  static std::uint32_t index_of(std::uint64_t head) noexcept { return static_cast<std::uint32_t>(head); }
  static std::uint64_t with_index(std::uint64_t head, std::uint32_t index) noexcept {
    return (head & ~(kOnePop - 1)) | index;
  }

  void push_batch(Buffer* batch) noexcept {
    const std::uint32_t index = batch->index_;
    std::uint64_t head = head_.load(std::memory_order_relaxed);
    do {
      batch->below_.store(index_of(head), std::memory_order_relaxed);
      // Release: publishes the batch, its table slot and its last owner's accesses to the load in pop_batch().
    } while (!head_.compare_exchange_weak(head, with_index(head, index), std::memory_order_release,
                                          std::memory_order_relaxed));
  }

  Buffer* pop_batch() noexcept {
    for (;;) {
      // Acquire: pairs with push_batch(). Every write to the head is an update, so this acquires all earlier pushes.
      std::uint64_t head = head_.load(std::memory_order_acquire);
      if (index_of(head) == 0) return nullptr;
      Buffer* const batch = table_[index_of(head)];
      const std::uint64_t popped = with_index(head + kOnePop, batch->below_.load(std::memory_order_relaxed));
      // Relaxed: the tag lets this succeed only on the write that was acquired above, and a pop publishes nothing.
      if (head_.compare_exchange_weak(head, popped, std::memory_order_relaxed, std::memory_order_relaxed)) return batch;
    }
  }

  Buffer* take_batch() {
    Buffer* const batch = pop_batch();
    return batch != nullptr ? batch : create();
  }

  Buffer* create() {
    auto* const buffer = new Buffer(*this);
    try {
      name(buffer, table_.add());
    } catch (...) {
      delete buffer;
      throw;
    }
    return buffer;
  }

  void name(Buffer* buffer, std::uint32_t index) noexcept {
    table_[index] = buffer;
    buffer->index_ = index;
  }

  alignas(kBufferAlignment) std::atomic<std::uint64_t> head_{0};
  alignas(kBufferAlignment) detail::BufferTable<Buffer> table_;
};

}  // namespace fencepost
