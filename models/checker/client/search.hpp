// Runs one search of a built program, and collects what its runtime found.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/abi/channel.hpp"

namespace fencepost::checker {

struct Progress {
  std::uint64_t executions;
  double seconds;
  double share_done;  ///< A rough estimate, from 0 to 1.
};

/// For Mode::kFuzz.
struct FuzzRequest {
  std::filesystem::path corpus;               ///< Resumed from, and added to. Empty to keep nothing.
  std::vector<std::filesystem::path> inputs;  ///< Files to run in place of fuzzing. The useful ones join the corpus.
  std::filesystem::path crash;                ///< Where to save a faulty input, if anywhere.
  std::uint32_t memory_limit = 2048;          ///< In megabytes, for each job.
};

struct SearchRequest {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  Mode mode = Mode::kExhaustive;
  Model model = Model::kCpp20;
  unsigned jobs = 1;
  std::uint64_t seed = 0;
  std::uint64_t max_executions = 0;
  std::optional<double> time_limit;    ///< In seconds.
  std::vector<std::uint8_t> schedule;  ///< For Mode::kReplay.
  bool volatile_is_atomic = false;
  bool old_release_sequences = false;
  bool finds_leaks = false;
  bool record_sites = false;
  bool under_debugger = false;  ///< Starts gdb on the program.
  std::vector<Reordering> reorderings;
  FuzzRequest fuzz;
  const std::atomic<bool>* cancelled = nullptr;      ///< Another thread may set this to stop the search.
  std::function<void(const Progress&)> on_progress;  ///< Called a few times a second.
};

enum class Verdict : std::uint8_t { kVerified, kViolation, kInconclusive };

struct SearchResult {
  Verdict verdict;
  std::string cause;  ///< Why the verdict is inconclusive, as a phrase. Results::incompleteness may add where.
  std::map<std::string, std::uint64_t> outcomes;  ///< Each distinct output, and how many executions print it.
  std::shared_ptr<const Results> results;
  bool only_load_buffering = false;  ///< Such a race is all that keeps the search from being `verified`.
};

/// The string in a Text, which need not end in a zero.
std::string text_of(const Text& text);

/// After Ctrl-C or SIGTERM, the running search and every later one end as inconclusive.
SearchResult search(const SearchRequest& request);

}  // namespace fencepost::checker
