// Where a sink writes, and whom it tells when it cannot.
#pragma once

#include <poll.h>

#include <array>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>

#include <fencepost/timing/signals.hpp>

namespace fencepost {

struct OutputConfig {
  // Give one of these two. The sink duplicates a descriptor, and never closes the original.
  std::filesystem::path path{};
  int descriptor = -1;

  // Before the file would pass this size, it replaces the oldest of so many archives. Zero means never.
  std::uint64_t rotate_bytes = 0;
  unsigned rotated_files = 5;

  // With more than this waiting for a slow reader, the collector waits too, between collections. If the reader then
  // takes nothing for as long as `patience`, or does so while the sink is closing, the write has failed.
  std::size_t backlog_bytes = std::size_t{16} << 20U;
  std::chrono::milliseconds patience{10'000};
};

// Throws std::invalid_argument with the name of the first bad setting.
inline OutputConfig validated(OutputConfig config) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(std::string("OutputConfig::") + rule);
  };
  require(config.descriptor == -1 || config.path.empty(), "path and descriptor exclude each other");
  require(config.rotated_files >= 1 && config.rotated_files <= 1000, "rotated_files must be from 1 to 1000");
  require(config.patience.count() > 0 && config.patience <= std::chrono::weeks(1),
          "patience must be from 1 ms to a week");
  return config;
}

// Told of a sink's first failure, on the thread that met it. It must neither throw nor call the sink.
using WriteErrorHandler = std::function<void(const std::filesystem::path&, std::error_code)>;

// Standard error may be the very stream that failed, so this neither waits long for it nor raises a signal.
inline void print_write_error(const std::filesystem::path& path, std::error_code error) {
  constexpr int kPatienceMs = 100;
  std::array<char, 128> text{};
  std::array<char, PIPE_BUF> line{};  // Nothing is allocated: a lack of memory may be the error.
  std::snprintf(line.data(), line.size(), "fencepost: stopped writing %.3000s: %s\n", path.c_str(),
                strerror_r(error.value(), text.data(), text.size()));
  pollfd room{STDERR_FILENO, POLLOUT, 0};
  if (poll(&room, 1, kPatienceMs) != 0) detail::write_without_signals(STDERR_FILENO, line.data());
}

}  // namespace fencepost
