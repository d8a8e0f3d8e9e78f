#pragma once

#include <array>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace fencepost {

inline constexpr std::size_t kDefaultBufferCapacity = 64;
// Buffers, and the heads of their lists, each start a cache line, so that threads share no line by accident.
inline constexpr std::size_t kBufferAlignment = 64;

template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class FreeList;
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class BufferCache;
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class BufferChain;
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class RetireList;

// Up to Capacity entries, filled by one thread at a time. Only a FreeList makes or destroys one.
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class alignas(kBufferAlignment) ChunkBuffer {
  static_assert(Capacity > 0 && Capacity <= UINT32_MAX);
  static_assert(std::is_trivially_copyable_v<T>, "entries are dropped without being destroyed");

 public:
  // The deleter of BufferHandle.
  struct ReturnHome {
    void operator()(ChunkBuffer* buffer) const noexcept {
      buffer->next_ = nullptr;
      buffer->home_->push_batch(buffer);
    }
  };

  ChunkBuffer(const ChunkBuffer&) = delete;
  ChunkBuffer& operator=(const ChunkBuffer&) = delete;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] bool full() const noexcept { return size_ == Capacity; }
  [[nodiscard]] const T* begin() const noexcept { return entries_.data(); }
  [[nodiscard]] const T* end() const noexcept { return entries_.data() + size_; }

  void push(const T& entry) noexcept {
    assert(!full());
    entries_[size_++] = entry;
  }

  T pop() noexcept {
    assert(!empty());
    return entries_[--size_];
  }

 private:
  friend class FreeList<T, Capacity>;
  friend class BufferCache<T, Capacity>;
  friend class BufferChain<T, Capacity>;
  friend class RetireList<T, Capacity>;

  explicit ChunkBuffer(FreeList<T, Capacity>& home) : home_(&home) {}
  ~ChunkBuffer() = default;

  // A list that one thread owns is a plain stack.
  static void push_onto(ChunkBuffer*& list, ChunkBuffer* buffer) noexcept {
    buffer->next_ = std::exchange(list, buffer);
  }
  static ChunkBuffer* pop_from(ChunkBuffer*& list) noexcept { return std::exchange(list, list->next_); }
  static ChunkBuffer* pop_prefetching(ChunkBuffer*& list) noexcept {
    __builtin_prefetch(list->ahead_, 1);
    return pop_from(list);
  }

  ChunkBuffer* next_ = nullptr;  // In a chain or a batch. Only the thread that owns the buffer touches it.
  // A guess at the buffer that lies some links further on. Walking a list that another core wrote costs a cache miss a
  // link, one after another; prefetching this overlaps them. It is never dereferenced, so it may be wrong or dangling.
  const void* ahead_ = nullptr;
  FreeList<T, Capacity>* const home_;
  std::uint32_t size_ = 0;
  std::uint32_t index_ = 0;  // Its name in the free list.
  // Its links in the free list. Atomic, because a pop that is about to lose its race still reads them.
  std::atomic<std::uint64_t> links_{0};
  std::array<T, Capacity> entries_;
};

// Sole ownership of a buffer. Dropping the handle gives the buffer back to its free list, from any thread.
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
using BufferHandle = std::unique_ptr<ChunkBuffer<T, Capacity>, typename ChunkBuffer<T, Capacity>::ReturnHome>;

}  // namespace fencepost
