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
#include <fencepost/timing/signals.hpp>

namespace fencepost::detail {

class OutputFile {
 public:
  // What becomes of a file's earlier contents.
  enum class Earlier : bool { kAppendTo, kArchive };

  // `stalled` is called each time a reader has taken nothing for the configured patience. It throws to give up.
  OutputFile(const OutputConfig& config, Earlier earlier, std::function<void()> stalled)
      : config_(config),
        name_(config.descriptor == -1 ? config.path.string() : "descriptor " + std::to_string(config.descriptor)),
        append_flag_(earlier == Earlier::kAppendTo ? O_APPEND : 0),
        stalled_(std::move(stalled)) {
    // Opened by name, a standard stream would get a second offset, and the two would overwrite each other.
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      if (config_.descriptor == -1 && path_names(stream)) config_.descriptor = stream;
    }
    if (!config_.path.empty()) config_.path = std::filesystem::absolute(config_.path);
    std::error_code unknown;
    const std::filesystem::file_status status = std::filesystem::symlink_status(config_.path, unknown);
    const bool movable = config_.descriptor == -1 && (is_regular_file(status) || !exists(status));
    if (config_.rotate_bytes != 0 && !movable) {
      throw std::invalid_argument("cannot rotate " + name_.string() + ": that needs the path of a plain file");
    }
    if (movable) next_archive_ = archive_to_replace();
    // If it cannot be moved, it is appended to.
    if (earlier == Earlier::kArchive && movable && !is_empty(config_.path, unknown)) archive();
    fd_ = open();
    struct stat opened{};
    is_regular_ = fstat(fd_, &opened) == 0 && S_ISREG(opened.st_mode);
  }
  ~OutputFile() { close(); }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& name() const noexcept { return name_; }
  // A write to a regular file waits for no reader.
  bool is_regular() const noexcept { return is_regular_; }
  bool can_overwrite() const noexcept { return is_regular_ && (fcntl(fd_, F_GETFL) & O_APPEND) == 0; }

  void rotate_before(std::size_t bytes) {
    if (config_.rotate_bytes == 0) return;
    if (const std::uint64_t size = seek_end(); size == 0 || size + bytes <= config_.rotate_bytes) return;
    // Another process may have moved it already.
    if (path_names(fd_)) checked(archive());
    ::close(std::exchange(fd_, open()));
  }

  // For regular files. The first returns the size.
  std::uint64_t seek_end() const { return static_cast<std::uint64_t>(checked(lseek(fd_, 0, SEEK_END))); }
  void seek(std::uint64_t offset) const { checked(lseek(fd_, static_cast<off_t>(offset), SEEK_SET)); }
  void truncate(std::uint64_t size) const { checked(ftruncate(fd_, static_cast<off_t>(size))); }

  void write(std::string_view bytes) const {
    const BlockedSignals uninterrupted;
    while (!bytes.empty()) {
      // So much fits once there is room, and is not mixed with what other processes write.
      const std::size_t most = is_regular_ ? bytes.size() : std::min<std::size_t>(bytes.size(), PIPE_BUF);
      if (!is_regular_) wait_for_room();
      const ssize_t written = ::write(fd_, bytes.data(), most);
      const int error = written < 0 ? errno : 0;
      if (error == EPIPE || error == EFBIG) BlockedSignals::discard(error == EPIPE ? SIGPIPE : SIGXFSZ);
      if (error == 0) {
        bytes.remove_prefix(static_cast<std::size_t>(written));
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

  int open() const {
    constexpr int kPastStandardStreams = 3;
    const bool by_name = config_.descriptor == -1;
    int fd = -1;
    do {
      fd = by_name ? ::open(config_.path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | append_flag_, 0666)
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
    pollfd wanted{fd_, POLLOUT, 0};
    while (poll(&wanted, 1, static_cast<int>(config_.patience.count())) == 0) stalled_();
  }

  std::string archive_name(unsigned number) const { return config_.path.string() + "." + std::to_string(number); }

  // The first that does not exist; or, if rotation limits their number, the oldest.
  unsigned archive_to_replace() const {
    unsigned oldest = 0;
    auto oldest_time = std::filesystem::file_time_type::max();
    for (unsigned number = 0; config_.rotate_bytes == 0 || number < config_.rotated_files; ++number) {
      std::error_code missing;
      const auto time = std::filesystem::last_write_time(archive_name(number), missing);
      if (missing) return number;
      if (time < oldest_time) {
        oldest = number;
        oldest_time = time;
      }
    }
    return oldest;
  }

  int archive() {
    const int result = std::rename(config_.path.c_str(), archive_name(next_archive_).c_str());
    if (result == 0) next_archive_ = (next_archive_ + 1) % config_.rotated_files;
    return result;
  }

  OutputConfig config_;
  const std::filesystem::path name_;
  const int append_flag_;
  const std::function<void()> stalled_;
  unsigned next_archive_ = 0;
  int fd_ = -1;
  bool is_regular_ = false;
};

}  // namespace fencepost::detail
