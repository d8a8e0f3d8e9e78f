// What a git checkout has changed since a revision, committed or not.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fencepost::checker {

/// Lines `first` to `first + count - 1` of the new file. With a count of 0, the place just before `first`.
struct Hunk {
  int first;
  int count;
  bool removes_code;  ///< It replaces more than comments and blank lines.
};

/// Only reads the checkout. Throws UsageError if git fails.
class Patch {
 public:
  /// Compares the working tree with the commit at which HEAD's history left `base`, as a pull request does.
  Patch(std::filesystem::path checkout, const std::string& base);

  const std::string& commit() const { return commit_; }

  /// Absolute paths, with those of deleted and untracked files.
  const std::vector<std::string>& files() const { return files_; }

  std::vector<Hunk> hunks(const std::string& file) const;

 private:
  std::string git(const std::vector<std::string>& arguments) const;

  std::filesystem::path checkout_;
  std::string commit_;
  std::vector<std::string> files_;
  std::vector<std::string> untracked_;
};

}  // namespace fencepost::checker
