// Tells the command what a search found: counts, outputs, why it is incomplete, and the first fault.
#pragma once

#include <atomic>
#include <string>
#include <unordered_map>

#include "models/checker/engine/ending.hpp"
#include "models/checker/engine/load_buffering.hpp"
#include "models/checker/runtime/runtime.hpp"
#include "models/checker/runtime/search/schedule.hpp"

namespace fencepost::checker {

/// The fault, if any, of the execution that the program has just run.
FaultKind fault_of(const Graph& graph, Run run);

/// Sets the options with which the recording was made.
void run_as_recorded(const Recording& recording);

class Findings {
 public:
  Findings(Channel& channel, const std::string& channel_path, SearchAssumptions& assumptions);

  void count_complete(const std::string& output);
  void count_blocked() { ++blocked_; }

  /// Makes this worker's counts visible. Call before it forks or ends.
  void publish_counts();
  void publish_outcomes();

  /// The counts so far stand whatever happens. Those that follow are dropped by `forget_pass`.
  void keep_passes();
  void forget_pass();

  /// The first of each kind is kept.
  void report_incomplete(Incompleteness::Cause cause, std::string_view message, const CallStack& stack = {});
  void report_load_buffering(const Graph& graph, const BufferedLoad& race);

  /// Records the execution that the first `count` events make, in which the program met a fault.
  void report_fault(const Graph& graph, EventId count);
  /// Puts another such execution in its place.
  void record_fault(const Graph& graph, EventId count);

  /// Runs the reported execution again to write its trace. Only one process may be left.
  void explain_fault();
  void explain(const Recording& recording);

  [[nodiscard]] bool has_fault() const { return shared_.fault.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_incomplete() const { return shared_.incompleteness.load(std::memory_order_relaxed); }
  [[nodiscard]] bool has_load_buffering() const { return shared_.load_buffering.load(std::memory_order_relaxed); }
  [[nodiscard]] bool must_end() const { return shared_.ended.load(std::memory_order_relaxed); }
  void end_search() { shared_.ended = true; }

 private:
  struct Shared {
    std::atomic<bool> ended;
    std::atomic<bool> fault;
    std::atomic<bool> fault_follows_a_choice;  // Of the environment's.
    std::atomic<bool> incompleteness;
    std::atomic<bool> load_buffering;
  };

  FaultKind run_again(Graph& graph, const Recording& recording);

  Results& results_;
  SearchAssumptions& assumptions_;
  Shared& shared_;
  int outcomes_file_;
  std::uint64_t executions_ = 0;
  std::uint64_t blocked_ = 0;
  std::unordered_map<std::string, std::uint64_t> outcomes_;
  std::pair<const std::string, std::uint64_t>* last_outcome_ = nullptr;
  std::uint64_t kept_executions_ = 0;
  std::uint64_t kept_blocked_ = 0;
  off_t kept_outcomes_ = 0;
};

}  // namespace fencepost::checker
