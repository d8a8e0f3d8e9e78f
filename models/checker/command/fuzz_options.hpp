// The options that `fencepost fuzz` has and `fencepost check` has not.
#pragma once

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "models/checker/client/search.hpp"
#include "models/checker/command/options.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {

class FuzzOptions {
 public:
  static constexpr double kDefaultSeconds = 60;

  explicit FuzzOptions(CLI::App& command) {
    command.get_option("--time-limit")->description("Stop fuzzing after this long (default: 60)");
    command.add_option("--corpus", corpus_, "Resume from the inputs in this folder, and keep new ones there")
        ->type_name("DIR");
    add_paths(command, "--input", inputs_, "Only run this input or folder, and add what is useful to --corpus");
    command.add_option("--save-input", crash_, "Write a faulty input, shrunk, to this new file")->type_name("FILE");
    command.add_option("--memory-limit", memory_limit_, "Stop if a job needs more than this (default: 2048)")
        ->check(CLI::Range(1U, 1U << 30U).description(""))
        ->type_name("MB");
    for (const char* name : {"--input", "--save-input"}) command.get_option(name)->excludes("--replay");
  }

  void fill(SearchRequest& search) const {
    search.mode = Mode::kFuzz;
    search.fuzz = {corpus_, input_files(), crash_, memory_limit_};
    if (search.max_executions == 0 && !search.time_limit && inputs_.empty()) search.time_limit = kDefaultSeconds;
    if (crash_.empty()) return;
    if (exists(search.fuzz.crash)) throw UsageError(fmt::format("--save-input: '{}' already exists", crash_));
    require_folder_for("--save-input", search.fuzz.crash);
  }

 private:
  std::vector<std::filesystem::path> input_files() const {
    std::vector<std::filesystem::path> files;
    for (const std::string& path : inputs_) {
      if (!std::filesystem::is_directory(path)) {
        files.emplace_back(path);
        continue;
      }
      for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
      }
    }
    if (files.empty() && !inputs_.empty()) throw UsageError(fmt::format("--input: '{}' holds no file", inputs_[0]));
    return files;
  }

  std::string corpus_;
  std::vector<std::string> inputs_;
  std::string crash_;
  std::uint32_t memory_limit_ = FuzzRequest().memory_limit;
};

}  // namespace fencepost::checker
