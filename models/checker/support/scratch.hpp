// Temporary folders, and whole files as strings.
#pragma once

#include <filesystem>
#include <string>

namespace fencepost::checker {

/// A private folder under $TMPDIR, removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The bytes of a file, or nothing if it cannot be read.
std::string contents(const std::filesystem::path& file);

/// Throws UsageError if the file cannot be written.
void write_file(const std::filesystem::path& file, const std::string& text);

}  // namespace fencepost::checker
