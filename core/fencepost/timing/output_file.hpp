// The file behind a sink, whose failures are reported and never thrown into the collector.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace fencepost {

// Told of a file's first failure, on the thread that met it. It must neither throw nor call the sink.
using WriteErrorHandler = std::function<void(const std::filesystem::path&, std::error_code)>;

inline void print_write_error(const std::filesystem::path& path, std::error_code error) {
  errno = error.value();
  std::fprintf(stderr, "fencepost: stopped writing %s: ", path.c_str());
  std::perror(nullptr);  // Unlike error.message(), this needs no memory, whose lack may be the error.
}

class OutputFile {
 public:
  // Creates or empties the file. Throws std::system_error if it cannot.
  OutputFile(std::filesystem::path path, WriteErrorHandler on_error)
      : path_(std::move(path)), on_error_(std::move(on_error)), file_(std::fopen(path_.c_str(), "wb")) {
    if (!file_) {
      const std::error_code error = last_error();
      throw std::system_error(error, "cannot create " + path_.string());
    }
  }

  // Runs `action` under the file's lock, unless the file has failed or is closed. Only an action may write or close.
  void locked(auto action) noexcept {
    const std::lock_guard lock(mutex_);
    if (!file_ || error_) return;
    try {
      action();
    } catch (const std::bad_alloc&) {
      fail(std::make_error_code(std::errc::not_enough_memory));
    }
  }

  // Flushes, so that a crash loses nothing that was written.
  void write(std::string_view bytes) {
    if (error_) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0) {
      fail(last_error());
    }
  }

  void close() {
    if (std::fclose(file_.release()) != 0) fail(last_error());
  }

  std::error_code error() const {
    const std::lock_guard lock(mutex_);
    return error_;
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static std::error_code last_error() { return {errno, std::generic_category()}; }

  void fail(std::error_code error) {
    if (error_) return;
    error_ = error;
    if (on_error_) on_error_(path_, error);
  }

  const std::filesystem::path path_;
  const WriteErrorHandler on_error_;
  mutable std::mutex mutex_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::error_code error_;
};

}  // namespace fencepost
