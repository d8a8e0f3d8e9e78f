// Saves state as a string of bytes, loads it again, or resets it. A class names its state once, in a member template
// `transfer` that passes each part to any of the three kinds of archive. So what is saved cannot be forgotten by a
// reset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

enum class Transfer : std::uint8_t { kSave, kLoad, kReset };

template <Transfer kKind>
class Archive {
 public:
  static constexpr bool kLoads = kKind == Transfer::kLoad;
  static constexpr bool kResets = kKind == Transfer::kReset;

  explicit Archive(std::span<std::byte> room = {}) : room_(room) {}

  /// May be more than there was room for. What was saved is then of no use.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// A reset gives each the value of `T{}`.
  template <class... T>
  [[gnu::always_inline]] void values(T&... each) {
    static_assert((std::is_trivially_copyable_v<T> && ...));
    if constexpr (kResets) ((each = T{}), ...);
    (bytes(&each, sizeof each), ...);
  }

  /// As `values`, for a base class. A derived class could put a member in any padding at its end, so it must have none.
  template <class Base>
  [[gnu::always_inline]] void base(Base& part) {
    struct Derived : Base {
      char member;
    };
    static_assert(sizeof(Derived) > sizeof(Base));
    values(part);
  }

  /// For a sequence that has only grown by the time that it is loaded. A reset empties it, as it does the next.
  [[gnu::always_inline]] void length(auto& sequence) {
    if constexpr (kResets) return sequence.clear();
    std::size_t size = sequence.size();
    values(size);
    if (kLoads && size != sequence.size()) sequence.resize(size);
  }

  [[gnu::always_inline]] void items(auto& sequence) {
    length(sequence);
    if (!sequence.empty()) bytes(sequence.data(), std::span(sequence).size_bytes());
  }

  /// A reset leaves it alone.
  void memory(Range range) {
    if (range.size() != 0) bytes(pointer_to(range.begin), range.size());
  }

 private:
  [[gnu::always_inline]] void bytes(void* state, std::size_t size) {
    if constexpr (kLoads) std::memcpy(state, room_.data() + size_, size);
    if (kKind == Transfer::kSave && size_ + size <= room_.size()) std::memcpy(room_.data() + size_, state, size);
    size_ += size;
  }

  std::span<std::byte> room_;
  std::size_t size_ = 0;
};

}  // namespace fencepost::checker
