// The options that several subcommands share, and the checks of their values.
#pragma once

#include <fmt/core.h>
#include <sched.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/hotspot/jdk.hpp"
#include "models/checker/report/words.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {

using Words = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

inline constexpr unsigned kMaxJobs = 256;

inline constexpr const char* kFooter =
    "Compiler flags follow a lone --. $CXX and $CC choose the compiler.\n"
    "Exit codes: 0 verified, 1 violation, 2 bad usage or no compile, 3 inconclusive.";

inline unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min(static_cast<unsigned>(CPU_COUNT(&cores)), kMaxJobs);
}

inline Paths existing_files(const Words& names) {
  for (const std::string& name : names) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(name, error);
    if (error) throw UsageError(fmt::format("cannot read '{}': {}", name, error.message()));
    if (is_directory(status)) throw UsageError(fmt::format("'{}' is a folder, not a file", name));
  }
  return {names.begin(), names.end()};
}

/// For a file that is written after the search, when a mistake would cost its result.
inline void require_folder_for(std::string_view option, const std::filesystem::path& file) {
  if (!is_directory(absolute(file).parent_path())) {
    throw UsageError(fmt::format("{}: there is no folder '{}'", option, file.parent_path().string()));
  }
}

inline Paths canonical_paths(const Words& names) {
  Paths paths;
  for (const std::string& name : names) paths.push_back(std::filesystem::canonical(name));
  return paths;
}

/// CLI11 reads "-1" into an unsigned number, and its own ranges let "nan" through.
inline CLI::Validator number_from(double least, const std::string& expected) {
  return {[=](const std::string& text) {
            double number = 0;
            const bool valid = CLI::detail::lexical_cast(text, number) && number >= least;
            return valid ? "" : fmt::format("'{}' is not {}", text, expected);
          },
          ""};
}

inline void add_seconds(CLI::App& command, const std::string& name, TimeLimit& limit, const std::string& about) {
  command.add_option_function<double>(
             name, [&limit](double seconds) { limit = seconds; }, about)
      ->check(number_from(1e-9, "a positive number of seconds"))
      ->type_name("SECONDS");
}

inline void add_paths(CLI::App& command, const std::string& name, Words& paths, const std::string& about) {
  command.add_option(name, paths, about + " (may be repeated)")
      ->allow_extra_args(false)
      ->check(CLI::Validator(CLI::ExistingPath).description(""))
      ->type_name("PATH");
}

/// The options of every subcommand that searches.
class SearchOptions {
 public:
  explicit SearchOptions(CLI::App& command) {
    search_.jobs = usable_cores();
    command.footer(kFooter);
    command.add_option("--model", model_, "The memory model. Only the default, c++20, covers AArch64")
        ->check(CLI::IsMember(Words(kModelNames.begin(), kModelNames.end())))
        ->option_text("c++20|rc11|x86-64|sc");
    command.add_option("-j,--jobs", search_.jobs, "Processes that search at once (default: one for each core)")
        ->check(CLI::Range(1U, kMaxJobs).description(""))
        ->type_name("N");
    add_seconds(command, "--time-limit", search_.time_limit, "Stop searching after this long");
    command.add_flag("--json", json_, "Print one JSON object");
  }

  template <typename Options>
  void fill(Options& options, const Words& flags) const {
    options.flags = flags;
    options.search = search_;
    options.search.model = static_cast<Model>(std::ranges::find(kModelNames, model_) - kModelNames.begin());
    options.json = json_;
  }

 private:
  std::string model_{word(Model::kCpp20)};
  SearchRequest search_;
  bool json_ = false;
};

/// The options of the subcommands that compile the user's own files.
class CommonOptions : public SearchOptions {
 public:
  CommonOptions(CLI::App& command, const std::string& about_files) : SearchOptions(command) {
    command.add_option("FILE", files_, about_files)->type_name("");
    command.add_flag("--volatile-is-atomic", volatile_is_atomic_, "Treat volatile accesses as relaxed atomics");
    command.add_flag("--leaks", finds_leaks_, "Report a block that nothing points to when the program ends");
    add_paths(command, "--wrappers", wrappers_, "Report operations in this file or folder at their callers");
    command.add_option("--jdk", jdk_, "Compile against this JDK source tree's HotSpot, through the adapter")
        ->type_name("DIR");
  }

  /// Fills the members that the subcommands' options share.
  template <typename Options>
  void fill(Options& options, const Words& flags) const {
    SearchOptions::fill(options, flags);
    options.sources = existing_files(files_);
    options.search.volatile_is_atomic = volatile_is_atomic_;
    options.search.finds_leaks = finds_leaks_;
    options.dialect.wrappers = canonical_paths(wrappers_);
    if (!jdk_) return;
    options.flags = Jdk(*jdk_).flags(flags);
    Jdk::configure(options.search);
    Jdk::configure(options.dialect);
    for (const auto& source : options.sources)
      add_assumptions(inputs_of(source, options.flags), options.dialect.assumptions);
  }

 private:
  Words files_;
  Words wrappers_;
  std::optional<std::string> jdk_;
  bool volatile_is_atomic_ = false;
  bool finds_leaks_ = false;
};

}  // namespace fencepost::checker
