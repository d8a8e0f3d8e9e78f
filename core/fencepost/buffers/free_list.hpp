#pragma once

#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <new>

#include <fencepost/buffers/buffer_table.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>

namespace fencepost {

// The source of buffers: a lock-free stack of batches of free ones, and the heap when that is empty. Any threads may
// allocate and release together. A thread that does either often should go through a BufferCache.
//
// A pop takes one buffer or the whole top batch in one step, so no free buffer is ever out of other threads' sight.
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
    Buffer* const buffer = take(Portion::kOne);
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
    while (Buffer* batch = pop(Portion::kBatch)) {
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

  // The head is a tag in its high half, and the top buffer's index, or 0, in its low half.
  static constexpr std::uint64_t kOnePop = std::uint64_t{1} << 32;
  static std::uint32_t index_of(std::uint64_t head) noexcept { return static_cast<std::uint32_t>(head); }
  static std::uint64_t with_index(std::uint64_t head, std::uint32_t index) noexcept {
    return (head & ~(kOnePop - 1)) | index;
  }

  enum class Portion : bool { kOne, kBatch };

  // A free buffer links to what is on top once it is gone, and once its whole batch is.
  // Relaxed: the head publishes links, and its tag rejects stale ones.
  static void link(Buffer& buffer, std::uint32_t below, std::uint32_t below_batch) noexcept {
    buffer.links_.store(std::uint64_t{below_batch} << 32 | below, std::memory_order_relaxed);
  }

  // Only the first buffer leads past the batch. Once it has been taken alone, each of the others is a batch of one.
  void push_batch(Buffer* first) noexcept {
    Buffer* last = first->next_;
    for (; last != nullptr && last->next_ != nullptr; last = last->next_) {
      link(*last, last->next_->index_, last->next_->index_);
    }
    const std::uint32_t index = first->index_;
    // Acquire: it pairs with nothing, and keeps later writes behind this read as the one in pop() does.
    std::uint64_t head = head_.load(std::memory_order_acquire);
    do {
      const std::uint32_t top = index_of(head);
      link(*first, last != nullptr ? first->next_->index_ : top, top);
      if (last != nullptr) link(*last, top, top);
      // Release: publishes the batch, its table slots and its last owner's accesses to the load in pop().
    } while (!head_.compare_exchange_weak(head, with_index(head, index), std::memory_order_release,
                                          std::memory_order_relaxed));
  }

  // The buffers taken, as a chain, or null.
  Buffer* pop(Portion portion) noexcept {
    for (;;) {
      // Acquire: pairs with push_batch(). Every write to the head is an update, so this acquires all earlier pushes.
      std::uint64_t head = head_.load(std::memory_order_acquire);
      if (index_of(head) == 0) return nullptr;
      Buffer* const top = table_[index_of(head)];
      // Acquire: it pairs with nothing. It keeps a later write from overtaking this read, which could then see what
      // that write led another thread to store here.
      const std::uint64_t links = top->links_.load(std::memory_order_acquire);
      const std::uint32_t next = index_of(portion == Portion::kOne ? links : links >> 32);
      // Relaxed: the tag lets this succeed only on the write that was acquired above, and a pop publishes nothing.
      if (head_.compare_exchange_weak(head, with_index(head + kOnePop, next), std::memory_order_relaxed,
                                      std::memory_order_relaxed)) {
        if (next == index_of(links)) top->next_ = nullptr;
        return top;
      }
    }
  }

  Buffer* take(Portion portion) {
    if (Buffer* const free = pop(portion)) return free;
    try {
      return create();
    } catch (const std::bad_alloc&) {
      // While the last was being made by another thread, one may have been released.
      if (Buffer* const free = pop(portion)) return free;
      throw;
    }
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
