#include "models/checker/toolchain/users_compiler.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "models/checker/support/process.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

Words chosen_compiler(Language language) {
  const char* chosen = std::getenv(language == Language::kC ? "CC" : "CXX");
  if (chosen != nullptr && std::filesystem::exists(chosen)) return {chosen};
  std::istringstream text(chosen != nullptr ? chosen : "");
  return {std::istream_iterator<std::string>{text}, {}};
}

// The flags that change where a compiler looks for its own headers.
Words search_flags(const Words& flags) {
  Words found;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const bool takes_word = *flag == "--sysroot" || *flag == "-isysroot" || *flag == "-target" || *flag == "-B";
    const auto is_start = [&](std::string_view start) { return flag->starts_with(start); };
    if (takes_word && flag + 1 != flags.end()) {
      found += {*flag, *std::next(flag)};
    } else if (std::ranges::any_of(std::array{"-stdlib=", "--sysroot=", "--gcc-", "--target=", "-nostd", "-B"},
                                   is_start)) {
      found.push_back(*flag);
    }
  }
  return found;
}

// `report` is what the compiler prints for -v. Its built-in headers, such as <stdarg.h>, give way to Clang's.
Words read_search_path(std::string_view report) {
  Words flags{"-nostdlibinc"};
  bool in_list = false;
  bool after_built_in = false;
  for (const std::string_view line : split_lines(report)) {
    if (line.starts_with("Target: ")) flags.push_back("--target=" + std::string(line.substr(line.find(' ') + 1)));
    in_list = line.starts_with("#include <...>") || (in_list && line.starts_with(' '));
    if (!in_list || !line.starts_with(' ')) continue;
    const std::filesystem::path folder = std::filesystem::weakly_canonical(line.substr(1));
    const bool is_built_in = exists(folder / "stdarg.h") || has(folder.native(), "/include-fixed");
    after_built_in |= is_built_in;
    if (is_built_in) continue;
    // The first kind comes after the built-in headers, and before the user's -idirafter.
    flags += after_built_in ? Words{"-Xclang", "-internal-isystem", "-Xclang", folder} : Words{"-isystem", folder};
  }
  return flags;
}

}  // namespace

Words our_clang(Language language) { return {language == Language::kC ? FENCEPOST_CLANG : FENCEPOST_CLANG "++"}; }

Words users_compiler(Language language, const Words& flags) {
  const Words chosen = chosen_compiler(language);
  const auto mentions = [](const Words& words, std::string_view part) {
    return std::ranges::any_of(words, [&](const std::string& word) { return has(word, part); });
  };
  if (mentions(flags, "-stdlib=") && !mentions(chosen, "clang")) return our_clang(language);
  return chosen.empty() ? Words{language == Language::kC ? "gcc" : "g++"} : chosen;
}

Toolchain describe_users_compiler(Language language, const Words& flags) {
  Words command = users_compiler(language, flags);
  // Asking takes as long as checking a small program. The system has only one C library, and Clang knows its own ways.
  if (command == our_clang(language)) return {true, {}};
  if (command == Words{"gcc"}) return {false, {}};

  Toolchain toolchain{
      .flags = {std::ranges::find_if(command, [](auto& word) { return word.starts_with('-'); }), command.end()}};
  command += search_flags(flags);
  command += {"-E", "-v", "-x", language == Language::kC ? "c" : "c++", "/dev/null"};
  const Finished report = run_and_capture(command, "LC_ALL=C");
  if (report.status != 0 || !has(report.output, "#include <...>")) {
    throw UsageError("'" + command.front() + "' does not say where its standard library is:\n" + report.output);
  }
  toolchain.is_clang = has(report.output, "clang version");
  toolchain.flags += read_search_path(report.output);
  return toolchain;
}

}  // namespace fencepost::checker
