// The file, pipe or socket behind a sink. One thread uses it at a time, and a failure throws std::system_error.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fencepost/timing/output_config.hpp>
#include <fencepost/timing/rotation.hpp>
#include <fencepost/timing/signals.hpp>

namespace fencepost::detail {

class OutputFile {
 public:
  // A file with an `opening` starts with those bytes, and an earlier one is moved aside. Any other is appended to.
  // `stalled` is called each time a reader has taken nothing for the configured patience. It throws to give up.
  OutputFile(const OutputConfig& config, std::string opening, std::function<void()> stalled)
      : config_(config),
        name_(config.descriptor == -1 ? config.path.string() : "descriptor " + std::to_string(config.descriptor)),
        opening_(std::move(opening)),
        stalled_(std::move(stalled)) {
    // Opened by name, a standard stream would get a second offset, and the two would overwrite each other.
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      if (config_.descriptor == -1 && path_names(stream)) config_.descriptor = stream;
    }
    std::filesystem::path& path = config_.path;
    std::error_code unknown;
    if (!path.empty()) path = is_regular_file(path, unknown) ? canonical(path) : absolute(path);
    const std::filesystem::file_status status = symlink_status(path, unknown);
    const bool movable = config_.descriptor == -1 && !path.empty() && (is_regular_file(status) || !exists(status));
    if (config_.rotate_bytes != 0 && !movable) {
      throw std::invalid_argument("cannot rotate " + name_.string() + ": that needs the path of a plain file");
    }
    // If it cannot be moved, it is appended to.
    lacks_opening_ = !opening_.empty() && (!movable || start_new_file(config_, opening_));
    fd_ = open();
    is_regular_ = S_ISREG(status_of(fd_).st_mode);
  }
  ~OutputFile() {
    if (fd_ != -1) ::close(fd_);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Whether the owner has yet to write it.
  bool lacks_opening() const noexcept { return lacks_opening_; }
  const std::filesystem::path& name() const noexcept { return name_; }
  // A write to a regular file waits for no reader.
  bool is_regular() const noexcept { return is_regular_; }
  bool can_overwrite() const noexcept { return is_regular_ && (fcntl(fd_, F_GETFL) & O_APPEND) == 0; }

  void rotate_before(std::size_t bytes) {
    if (config_.rotate_bytes == 0) return;
    const auto is_full = [&] {
      const auto size = static_cast<std::uint64_t>(status_of(fd_).st_size);
      return size > opening_.size() && size + bytes > config_.rotate_bytes;
    };
    // Another process may move it too.
    while (is_full() || !path_names(fd_)) {
      exclusively([&] {
        if (!path_names(fd_)) return;
        if (const std::error_code error = start_new_file(config_, opening_)) throw std::system_error(error);
      });
      ::close(std::exchange(fd_, open()));
    }
  }

  // For regular files, and only `exclusively`: a forked child shares the offset. The first returns the size.
  std::uint64_t seek_end() const { return static_cast<std::uint64_t>(checked(lseek(fd_, 0, SEEK_END))); }
  void seek(std::uint64_t offset) const { checked(lseek(fd_, static_cast<off_t>(offset), SEEK_SET)); }
  void truncate(std::uint64_t size) const { checked(ftruncate(fd_, static_cast<off_t>(size))); }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      // So much fits once there is room, and is not mixed with what other processes write.
      const std::size_t most = is_regular_ ? bytes.size() : std::min<std::size_t>(bytes.size(), PIPE_BUF);
      if (!is_regular_) wait_for_room();
      const auto [written, error] = write_without_signals(fd_, bytes.substr(0, most));
      if (error == 0) {
        bytes.remove_prefix(written);
      } else if (error != EINTR && error != EAGAIN) {
        throw std::system_error(error, std::generic_category());
      }
    }
  }

  // Runs `action` with other processes, such as a forked child, kept out, if the file system has locks.
  void exclusively(const auto& action) const {
    struct Lock {
      int fd;
      void set(short type) const {
        struct flock whole{};
        whole.l_type = type;
        fcntl(fd, F_SETLKW, &whole);
      }
      ~Lock() { set(F_UNLCK); }
    } const lock{fd_};
    lock.set(F_WRLCK);
    action();
  }

  std::error_code close() noexcept {
    const bool failed = fd_ != -1 && ::close(std::exchange(fd_, -1)) != 0;
    return {failed ? errno : 0, std::generic_category()};
  }

 private:
  template <class Result>
  static Result checked(Result result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }

  static struct stat status_of(int fd) noexcept {
    struct stat status{};
    fstat(fd, &status);
    return status;
  }

  int open() const {
    constexpr int kPastStandardStreams = 3;
    const bool by_name = config_.descriptor == -1;
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (opening_.empty() ? O_APPEND : 0);
    int fd = -1;
    do {
      fd = by_name ? ::open(config_.path.c_str(), flags, 0666)
                   : fcntl(config_.descriptor, F_DUPFD_CLOEXEC, kPastStandardStreams);
    } while (fd == -1 && errno == EINTR);
    const int error = fd == -1 ? errno : EBADF;
    if (fd != -1 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY) return fd;
    if (fd != -1) ::close(fd);
    throw std::system_error(error, std::generic_category(),
                            (by_name ? "cannot create " : "cannot write to ") + name_.string());
  }

  bool path_names(int fd) const noexcept {
    struct stat named{}, opened{};
    return stat(config_.path.c_str(), &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
  }

  void wait_for_room() const {
    const BlockedSignals uninterrupted;
    pollfd wanted{fd_, POLLOUT, 0};
    while (poll(&wanted, 1, static_cast<int>(config_.patience.count())) == 0) stalled_();
  }

  OutputConfig config_;
  const std::filesystem::path name_;
  const std::string opening_;
  const std::function<void()> stalled_;
  int fd_ = -1;
  bool is_regular_ = false;
  bool lacks_opening_ = false;
};

}  // namespace fencepost::detail
