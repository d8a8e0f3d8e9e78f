// Values of the sizes that atomic objects have, in the program's memory.
#pragma once

#include <bit>
#include <cstring>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// What a variable is filled with when its scope has ended.
inline constexpr std::uint8_t kEndedFill = 0xdd;

constexpr bool is_atomic_size(std::size_t size) { return std::has_single_bit(size) && size <= sizeof(Value); }

inline Value read_memory(Address address, unsigned size) {
  const auto read = [&]<class T>(T value) -> Value {
    std::memcpy(&value, pointer_to(address), sizeof value);
    return value;
  };
  if (size == 4) return read(std::uint32_t{});
  if (size == 8) return read(std::uint64_t{});
  if (size == 1) return read(std::uint8_t{});
  if (size == 2) return read(std::uint16_t{});
  return size == 16 ? read(Value{}) : 0;
}

inline void write_memory(Address address, unsigned size, Value value) {
  const auto write = [&](auto part) { std::memcpy(pointer_to(address), &part, sizeof part); };
  if (size == 4) write(static_cast<std::uint32_t>(value));
  if (size == 8) write(static_cast<std::uint64_t>(value));
  if (size == 1) write(static_cast<std::uint8_t>(value));
  if (size == 2) write(static_cast<std::uint16_t>(value));
  if (size == 16) write(value);
}

}  // namespace fencepost::checker
