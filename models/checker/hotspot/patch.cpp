#include "models/checker/hotspot/patch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

bool is_code(std::string_view line) {
  line = without_indent(line);
  const bool in_comment = line == "*" || line.starts_with("* ") || line.starts_with("*/");
  return !line.empty() && !line.starts_with("//") && !in_comment && line != "/*";
}

/// Reads "@@ -7,2 +8,3 @@", in which a count of 1 is left out.
Hunk hunk_of(std::string_view header) {
  std::istringstream numbers(std::string(header.substr(header.find('+') + 1)));
  Hunk hunk{0, 1, false};
  numbers >> hunk.first;
  if (numbers.get() == ',') numbers >> hunk.count;
  if (hunk.count == 0) ++hunk.first;
  return hunk;
}

}  // namespace

// Unlike `git diff`, these commands never refresh the index, and no setting changes what they print.
Patch::Patch(std::filesystem::path checkout, const std::string& base) : checkout_(std::move(checkout)) {
  if (base.empty() || base.starts_with('-')) throw UsageError(fmt::format("--base: '{}' is not a revision", base));
  commit_ = split_lines(git({"merge-base", base, "HEAD"})).back();
  const std::string changed = git({"diff-index", "--relative", "--numstat", "-z", commit_, "--"});
  for (const std::string_view entry : split_lines(changed, '\0')) {
    const std::size_t name = entry.find('\t', entry.find('\t') + 1) + 1;
    if (!entry.starts_with("0\t0\t")) files_.push_back(checkout_ / entry.substr(name));
  }
  const std::string others = git({"ls-files", "--others", "--exclude-standard", "-z"});
  for (const std::string_view name : split_lines(others, '\0')) {
    files_.push_back(untracked_.emplace_back(checkout_ / name));
  }
  std::ranges::sort(files_);
}

std::vector<Hunk> Patch::hunks(const std::string& file) const {
  if (std::ranges::count(untracked_, file) > 0) {
    return {{1, static_cast<int>(split_lines(contents(file)).size()), false}};
  }
  std::vector<Hunk> hunks;
  const std::string diff = git({"diff-index", "--text", "-U0", commit_, "--", file});
  for (const std::string_view line : split_lines(diff)) {
    if (line.starts_with("@@ ")) hunks.push_back(hunk_of(line));
    if (!hunks.empty() && line.starts_with('-') && is_code(line.substr(1))) hunks.back().removes_code = true;
  }
  return hunks;
}

std::string Patch::git(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{"git", "-C", checkout_, "--literal-pathspecs", "-c", "core.safecrlf=false"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  Finished finished = run_and_capture(command);
  if (finished.status == 0) return std::move(finished.output);
  throw UsageError(fmt::format("--base: git {} failed in '{}': {}", arguments[0], checkout_.string(),
                               finished.output.empty() ? "the revision shares no history with HEAD" : finished.output));
}

}  // namespace fencepost::checker
