// Positions in source files, and whose code a file is.
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fencepost::checker {

struct Position {
  std::string file;  ///< Absolute and canonical. Empty if not known.
  int line = 0;
  int column = 0;

  auto operator<=>(const Position&) const = default;
};

/// The path from the current folder if the file is under it, or else the absolute one.
std::string short_path(const std::string& file);

/// "file:line", or nothing if the position is not known.
std::string to_text(const Position& position);

/// The text of that line and of up to `more` after it, without carriage returns.
std::string source_text(const Position& position, int more = 0);

bool is_under(const std::string& file, const std::vector<std::filesystem::path>& folders);

enum class Owner : std::uint8_t {
  kUser,
  kAtomics,  ///< The library's atomic types and functions, which do what their caller asks.
  kWrapper,  ///< The same for a code base with atomic operations of its own.
  kLibrary,
};

/// Which files are a code base's own, and which wrap its atomic operations. Folders are absolute and canonical.
struct Dialect {
  std::vector<std::filesystem::path> wrappers;  ///< Operations in here are reported at their callers.
  std::vector<std::filesystem::path> own;       ///< The user's code, even if it is installed as a library.
  std::vector<std::string> assumptions;         ///< What the wrappers take on trust, which every result repeats.

  Owner owner(const std::string& file) const;
};

}  // namespace fencepost::checker
