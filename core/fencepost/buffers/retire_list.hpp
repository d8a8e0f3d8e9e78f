#pragma once

#include <atomic>
#include <cstddef>

#include <fencepost/buffers/buffer_chain.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>

namespace fencepost {

// Filled buffers on their way to whoever processes them. Any threads may retire and take together. There is no pop of
// one buffer, so there is no ABA problem: a push is right whenever the head is the one that it linked to.
template <class T, std::size_t Capacity>
class RetireList {
 public:
  using Buffer = ChunkBuffer<T, Capacity>;
  using Handle = BufferHandle<T, Capacity>;
  using Chain = BufferChain<T, Capacity>;

  RetireList() = default;
  RetireList(const RetireList&) = delete;
  RetireList& operator=(const RetireList&) = delete;
  ~RetireList() { const Chain unprocessed = take_all(); }

  // Lock-free. A null handle is ignored.
  void retire(Handle handle) noexcept {
    Buffer* const buffer = handle.release();
    if (buffer == nullptr) return;
    Buffer* head = head_.load(std::memory_order_relaxed);
    do {
      buffer->next_ = head;
      // Release: publishes the buffer's entries and link to take_all().
    } while (!head_.compare_exchange_weak(head, buffer, std::memory_order_release, std::memory_order_relaxed));
  }

  // Wait-free. Acquire: pairs with retire(). Every write to the head is an update, so this acquires the whole chain.
  [[nodiscard]] Chain take_all() noexcept { return Chain(head_.exchange(nullptr, std::memory_order_acquire)); }

  // Exact only if no thread is retiring or taking.
  [[nodiscard]] bool empty() const noexcept { return head_.load(std::memory_order_relaxed) == nullptr; }

 private:
  alignas(kBufferAlignment) std::atomic<Buffer*> head_{nullptr};
};

}  // namespace fencepost
