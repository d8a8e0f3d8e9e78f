// The preprocessor's output, divided by its line markers among the files that it came from.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace fencepost::checker {

/// Files are named by their canonical paths.
class Preprocessed {
 public:
  explicit Preprocessed(std::string text);

  /// Each file's code, with its line numbers. It is equal in two outputs if the file expands to the same there.
  const std::map<std::string, std::string>& code_by_file() const { return code_; }

  /// The text with all other files marked as system headers, whose functions the parser passes over.
  std::string focused_on(const std::set<std::string>& files) const;

 private:
  /// `# 12 "name" 1 3`, in which the flag 3 makes a system header. It and any 4 come last.
  struct Marker {
    std::string file;
    std::size_t system_flags;  ///< The offset at which they are, or would be.
    std::size_t end;
  };

  std::string text_;
  std::vector<Marker> markers_;
  std::map<std::string, std::string> code_;
};

}  // namespace fencepost::checker
