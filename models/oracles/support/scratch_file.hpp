#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace fencepost::test {

// A path, with spaces in it, that is removed at the end of the scope.
struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() / ("fencepost " + std::to_string(getpid()) + " " + name)) {}
  ~ScratchFile() { std::filesystem::remove(path); }

  std::string text() const {
    std::ostringstream out;
    out << std::ifstream(path).rdbuf();
    return out.str();
  }

  const std::filesystem::path path;
};

}  // namespace fencepost::test
