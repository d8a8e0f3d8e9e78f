// The bytes of memory that hold marked values. There are few, since memory that still has its fill is not among them:
// the shadow memory knows of that.
#pragma once

#include <algorithm>
#include <bitset>
#include <span>
#include <vector>

#include "models/checker/abi/marks.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// Up to eight bytes of one value.
struct Slice {
  Address address;
  std::uint64_t bytes;  ///< If memory holds others, then code that is not instrumented has written there.
  Mark mark;
  std::uint8_t size;
  std::uint8_t offset;      ///< Within the value.
  std::uint8_t whole_size;  ///< Of the value.

  auto operator<=>(const Slice&) const = default;
  [[nodiscard]] Address end() const { return address + size; }

  [[nodiscard]] Slice within(Range range) const {
    const Address begin = std::max(address, range.begin);
    const auto skipped = static_cast<std::uint8_t>(begin - address);
    const auto left = static_cast<std::uint8_t>(std::min(end(), range.end) - begin);
    return {begin,
            bytes >> 8U * skipped & ~std::uint64_t{0} >> 8U * (8U - left),
            mark,
            left,
            static_cast<std::uint8_t>(offset + skipped),
            whole_size};
  }
};

class MarkedBytes {
 public:
  /// False only if no byte of the range has a mark.
  [[nodiscard]] bool may_overlap(Address address, std::size_t size) const {
    if (slices_.empty()) return false;
    return size > 8 || ever_marked_[word_of(address)] || ever_marked_[word_of(address + size - 1)];
  }

  [[nodiscard]] std::span<const Slice> overlapping(Range range) const {
    const auto first = std::ranges::upper_bound(slices_, range.begin, {}, &Slice::end);
    return {first, std::find_if(first, slices_.end(), [&](const Slice& slice) { return slice.address >= range.end; })};
  }

  /// None may overlap it.
  void insert(const Slice& slice) {
    slices_.insert(std::ranges::upper_bound(slices_, slice.address, {}, &Slice::address), slice);
    ever_marked_.set(word_of(slice.address)).set(word_of(slice.end() - 1));
  }
  void erase(std::span<const Slice> some) {
    const auto first = slices_.begin() + (some.data() - slices_.data());
    slices_.erase(first, first + std::ssize(some));
  }

  void transfer(auto& archive) { archive.items(slices_); }

 private:
  static constexpr std::size_t kFilterSize = 1U << 16U;
  static std::size_t word_of(Address address) {
    return (address / 8 + address / layout::kMegabyte * 0x9e37) % kFilterSize;
  }

  std::vector<Slice> slices_;             // By address.
  std::bitset<kFilterSize> ever_marked_;  // In any execution. Words may share a bit.
};

}  // namespace fencepost::checker
