#pragma once

#include <cstddef>
#include <utility>

#include <fencepost/buffers/chunk_buffer.hpp>
#include <fencepost/buffers/free_list.hpp>

namespace fencepost {

// The buffers taken from a RetireList, last retired first, owned by one thread. Those still here at the end go back to
// their free lists.
template <class T, std::size_t Capacity>
class BufferChain {
 public:
  using Buffer = ChunkBuffer<T, Capacity>;
  using Handle = BufferHandle<T, Capacity>;

  BufferChain() = default;
  BufferChain(BufferChain&& other) noexcept : first_(std::exchange(other.first_, nullptr)) {}
  BufferChain& operator=(BufferChain&& other) noexcept {
    BufferChain taken(std::move(other));
    std::swap(first_, taken.first_);
    return *this;
  }
  ~BufferChain() {
    while (!empty()) pop().reset();
  }

  [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }

  // The next buffer, or a null handle.
  [[nodiscard]] Handle pop() noexcept { return Handle(empty() ? nullptr : Buffer::pop_prefetching(first_)); }

  // Calls visit(entry) on every entry of every buffer.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Buffer* buffer = first_; buffer != nullptr; buffer = buffer->next_) {
      __builtin_prefetch(buffer->ahead_);
      for (const T& entry : *buffer) visit(entry);
    }
  }

 private:
  friend class RetireList<T, Capacity>;
  explicit BufferChain(Buffer* first) noexcept : first_(first) {}

  Buffer* first_ = nullptr;
};

}  // namespace fencepost
