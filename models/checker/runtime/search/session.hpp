// Does what the command asked of this process: a search, a sampling or a replay.
#pragma once

#include <memory>
#include <string>

#include "models/checker/engine/sampler.hpp"
#include "models/checker/runtime/search/findings.hpp"
#include "models/checker/runtime/search/workers.hpp"

namespace fencepost::checker {

class Session {
 public:
  /// Takes over the process. `main_routine` is what the program's first thread runs.
  Session(Channel& channel, const std::string& channel_path, void* (*main_routine)(void*));

  [[noreturn]] void run();

  /// Runs one execution with the chooser's decisions, and returns its graph. Null: the search is over.
  const Graph* sample(Chooser& chooser);

  /// Explains the fault, if there is one, and ends the process.
  [[noreturn]] void finish();

  Findings& findings() { return findings_; }

 private:
  void search();
  void search_once();
  void sample_randomly();
  void replay();
  void judge(Run run);
  void report_ending();
  bool must_stop();

  Channel& channel_;
  const Settings& settings_;
  SearchAssumptions& assumptions_;
  Findings findings_;
  Workers workers_;
  std::unique_ptr<Graph> graph_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  unsigned runs_ = 0;
};

}  // namespace fencepost::checker
