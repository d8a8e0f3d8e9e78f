// The table's memory: a fixed directory of segments. A segment is neither moved nor freed while the table lives, so a
// reader needs no protection, however stale its id.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <fencepost/method_ids/encoding.hpp>
#include <memory>

namespace fencepost::method_ids_detail {

using Slot = std::atomic<Word>;
static_assert(Slot::is_always_lock_free, "a signal handler must be able to read a slot");

template <MethodIdSizes kSizes>
class SlotStore {
 public:
  static constexpr std::size_t kMostSlots = std::size_t{kSizes.segment} * kSizes.segments;

  static_assert(std::has_single_bit(kSizes.first_block) && std::has_single_bit(kSizes.largest_block) &&
                    std::has_single_bit(kSizes.segment),
                "block and segment sizes must be powers of two");
  static_assert(2 <= kSizes.first_block && kSizes.first_block <= kSizes.largest_block &&
                    kSizes.largest_block <= kSizes.segment && kSizes.largest_block <= kLongestRun,
                "sizes must obey 2 <= first_block <= largest_block <= segment, and largest_block <= 16384");
  static_assert(0 < kMostSlots && kMostSlots <= kNoIndex, "a table holds at least one segment, and under 2^30 slots");
  static_assert(0 < kSizes.generations && kSizes.generations <= kGenerationMask, "generations must be 1 to 2^18 - 1");

  SlotStore() noexcept {
    for (auto& entry : directory_) {
      std::construct_at(&entry, &no_segment_);
    }
  }
  SlotStore(const SlotStore&) = delete;
  SlotStore& operator=(const SlotStore&) = delete;
  ~SlotStore() {
    for (std::size_t number = segment_count(); number > 0; --number) {
      delete &segment_of(static_cast<Index>((number - 1) * kSizes.segment));
    }
  }

  [[nodiscard]] static constexpr bool in_range(MethodId id) noexcept { return index_of(id) < kMostSlots; }

  // The slot that any id in range points at. It is empty if its segment has not been made.
  [[nodiscard]] Slot& find(MethodId id) const noexcept {
    // Acquire: pairs with grow(), so that a forged id meets zeroed slots.
    return directory_[index_of(id) / kSizes.segment]
        .load(std::memory_order_acquire)
        ->slots[index_of(id) % kSizes.segment];
  }

  // A slot whose index came, with acquire, from grow() or from a list.
  [[nodiscard]] Slot& operator[](Index index) const noexcept { return segment_of(index).slots[index % kSizes.segment]; }

  // The loader that last took the block around a slot.
  [[nodiscard]] std::atomic<const void*>& owner(Index index) const noexcept {
    return segment_of(index).owners[index % kSizes.segment / kSizes.first_block];
  }

  // Adds a segment, whose slots are all the caller's. Threads that race here each add one.
  Run grow() {
    if (segment_count() == kSizes.segments) {
      throw OutOfMethodIds();
    }
    auto segment = std::make_unique<Segment>();
    // Relaxed: only hands out a number.
    const std::size_t number = claimed_.fetch_add(1, std::memory_order_relaxed);
    if (number >= kSizes.segments) {
      throw OutOfMethodIds();
    }
    // Release: publishes the zeroed slots to find().
    directory_[number].store(segment.release(), std::memory_order_release);
    return {static_cast<Index>(number * kSizes.segment), kSizes.segment};
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return segment_count() * sizeof(Segment); }

 private:
  struct Segment {
    std::array<Slot, kSizes.segment> slots;
    std::array<std::atomic<const void*>, kSizes.segment / kSizes.first_block> owners;
  };

  [[nodiscard]] Segment& segment_of(Index index) const noexcept {
    // Relaxed: whatever gave the caller the index has ordered grow() before it.
    return *directory_[index / kSizes.segment].load(std::memory_order_relaxed);
  }

  [[nodiscard]] std::size_t segment_count() const noexcept {
    // Relaxed: only a count. It overshoots when threads race for the last segment.
    const std::size_t claimed = claimed_.load(std::memory_order_relaxed);
    return claimed < kSizes.segments ? claimed : kSizes.segments;
  }

  // Stands in the directory for each segment not yet made, which spares find() a test. It is never written.
  static constinit inline Segment no_segment_{};

  std::array<std::atomic<Segment*>, kSizes.segments> directory_;
  std::atomic<std::size_t> claimed_{0};
};

}  // namespace fencepost::method_ids_detail
