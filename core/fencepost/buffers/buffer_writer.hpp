#pragma once

#include <cstddef>
#include <utility>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/chunk_buffer.hpp>
#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/retire_list.hpp>

namespace fencepost {

// One thread's stream of entries into a RetireList. It retires each buffer as it fills, and the partial one at its end.
template <class T, std::size_t Capacity = kDefaultBufferCapacity>
class BufferWriter {
 public:
  BufferWriter(FreeList<T, Capacity>& free, RetireList<T, Capacity>& retired) noexcept
      : cache_(free), retired_(retired) {}
  BufferWriter(const BufferWriter&) = delete;
  BufferWriter& operator=(const BufferWriter&) = delete;
  ~BufferWriter() { flush(); }

  // Throws std::bad_alloc if there is no room for this entry. All earlier entries are then on the retire list.
  void push(const T& entry) {
    make_room();
    current_->push(entry);
    if (current_->full()) retired_.retire(std::move(current_));
  }

  // After this the next push() cannot fail, unless flush() comes between. Throws std::bad_alloc.
  void make_room() {
    if (current_ == nullptr) current_ = cache_.allocate();
  }

  // Retires the partial buffer, if it has an entry. Another thread may call this while the owner is stopped.
  void flush() noexcept {
    if (current_ != nullptr && !current_->empty()) retired_.retire(std::move(current_));
  }

 private:
  BufferCache<T, Capacity> cache_;
  RetireList<T, Capacity>& retired_;
  BufferHandle<T, Capacity> current_;  // Never full.
};

}  // namespace fencepost
