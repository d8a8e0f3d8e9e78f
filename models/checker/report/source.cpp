#include "models/checker/report/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <string_view>

namespace fencepost::checker {
namespace {

bool is_library_file(std::string_view file) {
  const auto starts = [&](std::string_view prefix) { return file.starts_with(prefix); };
  const auto has = [&](std::string_view part) { return file.find(part) != std::string_view::npos; };
  return !starts("/") || starts("/usr/include/") || starts("/usr/local/include/") || starts("/usr/lib/") ||
         has("-linux-gnu/include/") || has("/include/c++/") || has("/lib/gcc/") || has("/lib/clang/");
}

/// The headers that the checker adds to every program, in the source tree and once installed.
bool is_checker_header(std::string_view file) {
  return file.find("/models/checker/headers/") != std::string_view::npos ||
         file.find("/fencepost/headers/") != std::string_view::npos;
}

bool is_atomics_header(std::string_view file) {
  return file.ends_with("/atomic") || file.ends_with("/atomic_base.h") || file.ends_with("/stdatomic.h") ||
         file.find("/boost/atomic/") != std::string_view::npos;
}

}  // namespace

std::string short_path(const std::string& file) {
  std::error_code no_folder;
  const std::string here = std::filesystem::current_path(no_folder).string() + '/';
  return here.size() > 2 && file.starts_with(here) ? file.substr(here.size()) : file;
}

std::string to_text(const Position& position) {
  return position.file.empty() ? "" : fmt::format("{}:{}", short_path(position.file), position.line);
}

std::string source_text(const Position& position, int more) {
  std::ifstream file(position.file);
  std::string text;
  std::string line;
  for (int number = 1; number <= position.line + more && std::getline(file, line); ++number) {
    if (number > position.line) text += '\n';
    if (number >= position.line) text += line;
  }
  std::erase(text, '\r');
  return text;
}

bool is_under(const std::string& file, const std::vector<std::filesystem::path>& folders) {
  return std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
    return file == folder.native() || file.starts_with((folder / "").native());
  });
}

Owner Dialect::owner(const std::string& file) const {
  if (is_under(file, wrappers)) return Owner::kWrapper;
  if (is_checker_header(file)) return Owner::kAtomics;
  if (is_under(file, own) || !is_library_file(file)) return Owner::kUser;
  return is_atomics_header(file) ? Owner::kAtomics : Owner::kLibrary;
}

}  // namespace fencepost::checker
