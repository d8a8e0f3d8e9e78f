#include "models/checker/hotspot/jdk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

// The one header that the adapter itself takes from the tree.
constexpr const char* kLandmark = "share/utilities/macros.hpp";

std::filesystem::path bundled(const char* name) {
  const std::filesystem::path folder = support_folder() / "hotspot" / name;
  if (!is_directory(folder)) throw UsageError(fmt::format("this installation lacks '{}'", folder.string()));
  return canonical(folder);
}

/// The words of a Make rule that a compiler wrote, which escapes a blank or "#" with a backslash, and doubles "$".
std::vector<std::string> words_of_rule(std::string_view rule) {
  std::vector<std::string> words(1);
  for (; !rule.empty(); rule.remove_prefix(1)) {
    if (rule.starts_with("\\ ") || rule.starts_with("\\#") || rule.starts_with("$$")) {
      rule.remove_prefix(1);
      words.back() += rule.front();
    } else if (rule.front() == ' ' || rule.front() == '\n' || rule.starts_with("\\\n")) {
      if (!words.back().empty()) words.emplace_back();
    } else {
      words.back() += rule.front();
    }
  }
  return words;
}

}  // namespace

std::filesystem::path adapter_folder() { return bundled("adapter"); }
std::filesystem::path scenario_folder() { return bundled("scenarios"); }

Jdk::Jdk(const std::filesystem::path& folder) {
  for (const std::filesystem::path& candidate : {folder / "src/hotspot", folder}) {
    std::error_code unreadable;
    if (!is_regular_file(candidate / kLandmark, unreadable)) continue;
    hotspot_ = canonical(candidate);
    root_ = canonical(folder);
    return;
  }
  throw UsageError(
      fmt::format("'{}' is not a JDK source tree: looked for src/hotspot/{} in it", folder.string(), kLandmark));
}

std::vector<std::string> Jdk::flags(const std::vector<std::string>& users) const {
  std::vector<std::string> all{"-w", "-fno-strict-aliasing", "-DLINUX", "-D_LP64", "-DTASKQUEUE_STATS=0"};
  if (std::ranges::count(users, "-DPRODUCT") == 0) all.emplace_back("-DASSERT");
  all.insert(all.end(), users.begin(), users.end());
  for (const std::filesystem::path& folder : {adapter_folder(), hotspot_ / "share", hotspot_ / "os/linux"}) {
    all.push_back("-I" + folder.string());
  }
  return all;
}

void Jdk::configure(SearchRequest& search) {
  search.volatile_is_atomic = true;
  search.old_release_sequences = true;
}

void Jdk::configure(Dialect& dialect) { dialect.wrappers.push_back(adapter_folder()); }

bool Jdk::is_replaced(const std::filesystem::path& file) const {
  const std::string name = file.filename();
  const bool is_port = is_under(file, {hotspot_ / "os_cpu"});
  if (is_port) return name.starts_with("atomic") || name.starts_with("orderAccess");
  const std::filesystem::path share = hotspot_ / "share";
  if (!is_under(file, {share})) return false;
  const std::string header = contents((adapter_folder() / file.lexically_relative(share)).replace_extension(".hpp"));
  return !header.empty() && header.find("#include_next") == std::string::npos;
}

std::set<std::string> inputs_of(const std::filesystem::path& source, const std::vector<std::string>& flags) {
  // Not -MMD, which would leave out a tree that the user's flags make a system folder.
  const ScratchFolder folder;
  std::vector<std::string> listing = flags;
  listing.insert(listing.end(), {"-MD", "-MF", folder / "rule"});
  std::set<std::string> files;
  if (preprocess(source, listing).status != 0) return files;
  for (const std::string& word : words_of_rule(contents(folder / "rule"))) {
    std::error_code is_target;  // It ends in a colon, and so names no file.
    const std::filesystem::path file = std::filesystem::canonical(word, is_target);
    if (!is_target) files.insert(file);
  }
  return files;
}

std::vector<std::string> fields_of(const std::filesystem::path& file, std::string_view key) {
  const std::string start = fmt::format("// {}: ", key);
  constexpr std::string_view kGoesOn = "//   ";
  std::vector<std::string> values;
  std::ifstream lines(file);
  bool open = false;
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, '\r');
    if (open && line.starts_with(kGoesOn)) {
      values.back() += " " + line.substr(kGoesOn.size());
      continue;
    }
    open = line.starts_with(start);
    if (open) values.push_back(line.substr(start.size()));
  }
  return values;
}

void add_assumptions(const std::set<std::string>& files, std::vector<std::string>& assumptions) {
  for (const std::string& file : files) {
    for (std::string& assumption : fields_of(file, "Assumes")) {
      if (std::ranges::count(assumptions, assumption) == 0) assumptions.push_back(std::move(assumption));
    }
  }
}

}  // namespace fencepost::checker
