// What the sequential targets share: a reader of the fuzzer's input, and a check that no build turns off.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace fencepost::testing {

// Reads from the end. Once the input is used up, it gives zeros.
class Bytes {
 public:
  Bytes(const std::uint8_t* data, std::size_t size) : data_(data), left_(size) {}

  [[nodiscard]] bool empty() const { return left_ == 0; }

  // `limit` is at most 256.
  unsigned below(std::size_t limit) { return empty() ? 0 : static_cast<unsigned>(data_[--left_] % limit); }
  bool flag() { return below(2) != 0; }

  std::uint64_t word() {
    std::uint64_t bits = 0;
    for (int byte = 0; byte < 8; ++byte) bits = bits << 8U | below(256);
    return bits;
  }

  std::string text() {
    std::string letters(below(160), ' ');
    for (char& letter : letters) letter = static_cast<char>(below(256));
    return letters;
  }

 private:
  const std::uint8_t* data_;
  std::size_t left_;
};

inline void expect(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "Not so: %s\n", property);
  std::abort();
}

}  // namespace fencepost::testing
