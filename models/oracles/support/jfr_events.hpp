// Reads the framing of a JFR recording, as strictly as the JDK does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string_view>

namespace fencepost::test {

inline std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.at(0));
    bytes.remove_prefix(1);
    value |= std::uint64_t{shift < 56 ? byte & 0x7fU : byte} << shift;
    if (byte < 0x80 || shift == 56) return value;
  }
}

// How many events there are of each type. Throws unless chunks fill the file, and events fill each chunk.
inline std::map<std::uint64_t, std::size_t> jfr_events(std::string_view file) {
  constexpr std::size_t kSizeAt = 8, kHeaderBytes = 68;
  std::map<std::uint64_t, std::size_t> events;
  do {
    std::size_t size = 0;
    for (const char byte : file.substr(kSizeAt, 8)) size = size << 8U | static_cast<std::uint8_t>(byte);
    if (!file.starts_with("FLR") || size <= kHeaderBytes || size > file.size()) throw std::runtime_error("a bad chunk");
    for (std::string_view rest = file.substr(kHeaderBytes, size - kHeaderBytes); !rest.empty();) {
      std::string_view event = rest;
      const std::uint64_t length = take_varint(event);
      if (length <= 1 || length > rest.size()) throw std::runtime_error("a bad event");
      ++events[take_varint(event)];
      rest.remove_prefix(length);
    }
    file.remove_prefix(size);
  } while (!file.empty());
  return events;
}

}  // namespace fencepost::test
