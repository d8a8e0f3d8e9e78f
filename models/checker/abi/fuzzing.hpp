// The part of the channel that only `fencepost fuzz` uses.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>

namespace fencepost::checker {

/// libFuzzer, in a library of its own beside the runtime, so that no other search has to load it.
inline constexpr const char* kFuzzerLibrary = "libfencepost_fuzzer.so";

inline constexpr std::size_t kMaxFuzzInput = 256;       ///< Bytes beyond these mean nothing.
inline constexpr std::size_t kProgramInputBytes = 256;  ///< What fencepost_input() offers.
inline constexpr std::size_t kFuzzCounters = 1U << 16U;

struct FuzzSettings {
  std::array<char, PATH_MAX> library;
  std::array<char, PATH_MAX> corpus;
  /// If not zero, the runtime only runs the corpus's files 0, 1, 2..., and removes each that reaches nothing new.
  std::uint32_t inputs;
  std::uint32_t memory_limit;  ///< In megabytes.
};

struct FuzzResults {
  std::uint32_t pairs;  ///< Distinct reads-from pairs, less those that share a counter.
  std::uint32_t faulty_size;
  std::array<std::uint8_t, kMaxFuzzInput> faulty;
};

}  // namespace fencepost::checker
