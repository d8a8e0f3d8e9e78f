// Moves a sink's file aside and puts a new one in its place, so that its path names a whole file at every moment.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fencepost/timing/output_config.hpp>
#include <fencepost/timing/signals.hpp>

namespace fencepost::detail {

// gc.log.0, as in HotSpot; but gc.0.jfr, since the JDK's tool reads no other extension.
inline std::filesystem::path archive_name(std::filesystem::path path, unsigned number) {
  const std::string suffix = std::string(".").append(std::to_string(number));
  return path.extension() == ".jfr" ? path.replace_extension(suffix + ".jfr") : path += suffix;
}

// The first that does not exist; or, if rotation limits their number, the oldest.
inline std::filesystem::path archive_to_replace(const OutputConfig& config) {
  unsigned oldest = 0;
  auto oldest_time = std::filesystem::file_time_type::max();
  for (unsigned number = 0; config.rotate_bytes == 0 || number < config.rotated_files; ++number) {
    std::error_code missing;
    const auto time = last_write_time(archive_name(config.path, number), missing);
    if (missing) return archive_name(config.path, number);
    if (time < oldest_time) {
      oldest = number;
      oldest_time = time;
    }
  }
  return archive_name(config.path, oldest);
}

inline std::error_code write_new_file(const std::filesystem::path& path, std::string_view bytes) {
  const int fd = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd == -1) return {errno, std::generic_category()};
  const auto [written, error] = write_without_signals(fd, bytes);
  ::close(fd);
  return {error == 0 && written < bytes.size() ? ENOSPC : error, std::generic_category()};
}

// If it fails, the file is where it was.
inline std::error_code start_new_file(const OutputConfig& config, std::string_view opening) {
  const std::filesystem::path fresh = config.path.string() + ".fencepost-new";
  std::error_code ignored;
  remove(fresh, ignored);
  std::error_code error = write_new_file(fresh, opening);
  if (!error && exists(config.path, ignored) && !is_empty(config.path, ignored)) {
    const std::filesystem::path archive = archive_to_replace(config);
    remove(archive, ignored);
    create_hard_link(config.path, archive, error);
    if (error) rename(config.path, archive, error);  // The file system has no links.
    // The time of its last write is too coarse to tell which archive is the oldest.
    last_write_time(archive, std::filesystem::file_time_type::clock::now(), ignored);
  }
  if (!error) rename(fresh, config.path, error);
  if (error) remove(fresh, ignored);
  return error;
}

}  // namespace fencepost::detail
