#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include <fencepost/buffers/buffer_chain.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>
#include <fencepost/buffers/free_list.hpp>

namespace fencepost {

// One thread's front for a FreeList. It allocates and releases with no atomic operation, and meets the shared list once
// a batch. It holds at most two batches, which no other thread can use until flush() or its end.
template <class T, std::size_t Capacity>
class BufferCache {
 public:
  using Buffer = ChunkBuffer<T, Capacity>;
  using Handle = BufferHandle<T, Capacity>;

  static constexpr std::size_t kDefaultBatchSize = 32;

  // Released buffers go back to the list `batch_size` at a time; 0 counts as 1.
  explicit BufferCache(FreeList<T, Capacity>& list, std::size_t batch_size = kDefaultBatchSize) noexcept
      : list_(list), batch_size_(batch_size) {}
  BufferCache(const BufferCache&) = delete;
  BufferCache& operator=(const BufferCache&) = delete;
  ~BufferCache() { flush(); }

  // An empty buffer. Throws std::bad_alloc, and changes nothing, if none is free and none can be made.
  [[nodiscard]] Handle allocate() {
    Buffer* buffer = nullptr;
    if (released_ != nullptr) {
      --released_count_;
      buffer = Buffer::pop_from(released_);
    } else {
      if (stock_ == nullptr) stock_ = list_.take(FreeList<T, Capacity>::Portion::kBatch);
      buffer = note(Buffer::pop_prefetching(stock_));
    }
    buffer->size_ = 0;
    return Handle(buffer);
  }

  // Takes a buffer that any thread allocated. One of another list goes back to that list. A null handle is ignored.
  void release(Handle handle) noexcept {
    if (handle == nullptr || handle->home_ != &list_) return;
    if (released_count_ >= batch_size_) {
      give_back(stock_);
      stock_ = std::exchange(released_, nullptr);
      released_count_ = 0;
    }
    Buffer::push_onto(released_, note(handle.release()));
    ++released_count_;
  }

  void release(BufferChain<T, Capacity> chain) noexcept {
    while (!chain.empty()) release(chain.pop());
  }

  // Gives every cached buffer back to the list, where other threads and trim() can reach it.
  void flush() noexcept {
    give_back(stock_);
    give_back(released_);
    released_count_ = 0;
  }

 private:
  void give_back(Buffer*& batch) noexcept {
    if (batch != nullptr) list_.push_batch(std::exchange(batch, nullptr));
  }

  // Both lists are stacks, so whoever pops this buffer next will soon meet those that passed through here before it.
  Buffer* note(Buffer* buffer) noexcept {
    buffer->ahead_ = std::exchange(recent_[turn_++ % recent_.size()], buffer);
    return buffer;
  }

  FreeList<T, Capacity>& list_;
  const std::size_t batch_size_;
  // The batch being gathered. It is used first, as the likeliest to be in the CPU's cache.
  Buffer* released_ = nullptr;
  std::size_t released_count_ = 0;
  Buffer* stock_ = nullptr;  // A second batch, so that working back and forth across a batch's edge stays local.
  std::array<const void*, 8> recent_{};
  std::size_t turn_ = 0;
};

}  // namespace fencepost
