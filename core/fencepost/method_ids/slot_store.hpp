// The table's memory: a fixed directory of segments. A segment is neither moved nor freed while the table lives, so a
// reader needs no protection, however stale its id.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/encoding.hpp>
#include <memory>
#include <type_traits>
#include <utility>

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
  static_assert(kSizes.segment <= 1U << 16U, "a segment holds at most 65,536 slots: raise `segments` instead");
  static_assert(0 < kMostSlots && kMostSlots <= kNoIndex, "a table holds at least one segment, and under 2^30 slots");
  static_assert(0 < kSizes.generations && kSizes.generations <= kLastGeneration, "generations must be 1 to 2^18 - 1");

  SlotStore() noexcept {
    for (std::size_t number = 0; number < kSizes.segments; ++number) {
      std::construct_at(&directory_[number], entry_for(&no_segment_, number));
    }
  }
  SlotStore(const SlotStore&) = delete;
  SlotStore& operator=(const SlotStore&) = delete;
  ~SlotStore() {
    for (const Segment* segment = load_newest(); segment != nullptr;) {
      delete std::exchange(segment, segment->older);
    }
  }

  [[nodiscard]] static constexpr bool in_range(MethodId id) noexcept {
    return offset_of(id) < kMostSlots * sizeof(Slot);
  }

  // The slot that any id in range points at. It is vacant if its segment has not been made.
  [[nodiscard]] Slot& find(MethodId id) const noexcept {
    // Acquire: pairs with grow(), so that a forged id meets vacant slots.
    const std::uintptr_t entry = directory_[offset_of(id) / kSlotBytes].load(std::memory_order_acquire);
    return *reinterpret_cast<Slot*>(entry + offset_of(id));
  }

  // A slot whose index came, with acquire, from grow() or from a list.
  [[nodiscard]] Slot& operator[](Index index) const noexcept {
    // Relaxed: whatever gave the caller the index has ordered grow() before it.
    const std::uintptr_t entry = directory_[index / kSizes.segment].load(std::memory_order_relaxed);
    return *reinterpret_cast<Slot*>(entry + index * sizeof(Slot));
  }

  // The loader that last took the block around a slot.
  [[nodiscard]] std::atomic<const void*>& owner(Index index) const noexcept {
    auto& segment = reinterpret_cast<Segment&>((*this)[index - index % kSizes.segment]);
    return segment.owners[index % kSizes.segment / kSizes.first_block];
  }

  // Adds a segment, whose slots are all the caller's. Threads that race here each add one.
  Run grow() {
    std::unique_ptr<Segment> segment;
    Segment* newest = nullptr;
    std::size_t number = 0;
    do {
      newest = load_newest();
      number = count_up_to(newest);
      if (number == kSizes.segments) throw OutOfMethodIds();
      if (segment == nullptr) segment = std::make_unique<Segment>();
      segment->older = newest;
      segment->count = number + 1;
      // Release: publishes the count to load_newest().
    } while (
        !newest_.compare_exchange_strong(newest, segment.get(), std::memory_order_release, std::memory_order_relaxed));
    // Release: publishes the vacant slots to find().
    directory_[number].store(entry_for(segment.release(), number), std::memory_order_release);
    return {static_cast<Index>(number * kSizes.segment), kSizes.segment};
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return count_up_to(load_newest()) * sizeof(Segment); }

 private:
  struct Segment {
    constexpr Segment() noexcept {
      if (std::is_constant_evaluated()) std::construct_at(&slots);
#pragma GCC unroll 8
      for (Slot& slot : slots) std::construct_at(&slot, kVacant);
    }

    union {  // So that the slots are not first set to zero.
      std::array<Slot, kSizes.segment> slots;
    };
    std::array<std::atomic<const void*>, kSizes.segment / kSizes.first_block> owners;
    Segment* older = nullptr;
    std::size_t count = 0;  // Of this one and all older.
  };

  static constexpr std::size_t kSlotBytes = kSizes.segment * sizeof(Slot);

  // Where slot 0 would lie if all segments were laid out round this one, so that a slot is at its offset from there.
  static std::uintptr_t entry_for(Segment* segment, std::size_t number) noexcept {
    return reinterpret_cast<std::uintptr_t>(segment) - number * kSlotBytes;
  }

  // Acquire: pairs with grow().
  [[nodiscard]] Segment* load_newest() const noexcept { return newest_.load(std::memory_order_acquire); }
  static std::size_t count_up_to(const Segment* segment) noexcept { return segment == nullptr ? 0 : segment->count; }

  // Stands in the directory for each segment not yet made, which spares find() a test. It is never written.
  static constinit inline Segment no_segment_{};

  std::array<std::atomic<std::uintptr_t>, kSizes.segments> directory_;
  std::atomic<Segment*> newest_{nullptr};  // Real pointers, which a leak detector can follow.
};

}  // namespace fencepost::method_ids_detail
