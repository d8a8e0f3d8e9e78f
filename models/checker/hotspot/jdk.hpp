// A JDK source tree, and how programs are compiled and searched against it.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "models/checker/client/search.hpp"
#include "models/checker/report/source.hpp"

namespace fencepost::checker {

/// Paths are absolute and canonical.
class Jdk {
 public:
  /// Takes the top of the tree, or its src/hotspot. Throws UsageError if it is neither.
  explicit Jdk(const std::filesystem::path& folder);

  const std::filesystem::path& root() const { return root_; }
  const std::filesystem::path& hotspot() const { return hotspot_; }

  /// Adds the adapter and the tree to the user's flags. Asserts are on unless those have -DPRODUCT.
  std::vector<std::string> flags(const std::vector<std::string>& users) const;

  static void configure(SearchRequest& search);
  static void configure(Dialect& dialect);

  /// Whether the adapter stands in for this file of the tree.
  bool is_replaced(const std::filesystem::path& file) const;

 private:
  std::filesystem::path root_;
  std::filesystem::path hotspot_;
};

std::filesystem::path adapter_folder();
std::filesystem::path scenario_folder();

/// The source and all that it includes. Empty if it cannot be preprocessed.
std::set<std::string> inputs_of(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The values of a file's `// Key: value` lines. One goes on in comment lines that are indented further.
std::vector<std::string> fields_of(const std::filesystem::path& file, std::string_view key);

/// Adds the files' `// Assumes:` fields that the list lacks.
void add_assumptions(const std::set<std::string>& files, std::vector<std::string>& assumptions);

}  // namespace fencepost::checker
