// The bytes that the program gets from fencepost_input(). They are zeros unless it is fuzzed or replayed.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/checker/abi/fuzzing.hpp"

namespace fencepost::checker {

class ProgramInput {
 public:
  void set(std::span<const std::uint8_t> bytes) {
    std::fill(std::ranges::copy(bytes, bytes_.begin()).out, bytes_.end(), 0);
    read_ = 0;
  }

  std::uint8_t read(std::uint8_t index) {
    read_ = std::max<std::ptrdiff_t>(read_, index + 1);
    return bytes_[index];
  }

  /// What a recording must hold.
  [[nodiscard]] std::vector<std::uint8_t> part_read() const { return {bytes_.begin(), bytes_.begin() + read_}; }

 private:
  std::array<std::uint8_t, kProgramInputBytes> bytes_{};
  std::ptrdiff_t read_ = 0;
};

}  // namespace fencepost::checker
