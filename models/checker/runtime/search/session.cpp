#include "models/checker/runtime/search/session.hpp"

#include <bit>

#include "models/checker/engine/explorer.hpp"
#include "models/checker/runtime/library/imports.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/process/signals.hpp"
#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/search/coverage.hpp"
#include "models/checker/runtime/search/fuzzer.hpp"
#include "models/checker/runtime/search/inspector.hpp"
#include "models/checker/runtime/search/leaks.hpp"
#include "models/checker/runtime/search/mixed_size_words.hpp"
#include "models/checker/runtime/search/sites.hpp"

namespace fencepost::checker {

Session::Session(Channel& channel, const std::string& channel_path, void* (*main_routine)(void*))
    : channel_(channel),
      settings_(channel.settings),
      assumptions_(make_shared_with_workers<SearchAssumptions>()),
      findings_(channel, channel_path, assumptions_),
      workers_(settings_.jobs),
      graph_(std::make_unique<Graph>(settings_.old_release_sequences)) {
  use_sites(channel);
  record_coverage_in(channel.results);
  divert_imports();
  catch_signals();
  if (!settings_.under_debugger) start_watchdog();
  runtime.options.settings = &settings_;
  runtime.options.assumptions = &assumptions_;
  runtime.options.main_routine = main_routine;
  if (settings_.mode == Mode::kExhaustive) runtime.options.environment.role = Environment::Role::kExplored;
  runtime.state.globals.take(!settings_.under_debugger);
  runtime.scheduler.begin_pass();
}

// For a fault that shows only when the execution has ended.
void Session::report_ending() {
  if (plausibility_of_execution() == Plausibility::kPlausible) return findings_.report_fault(*graph_, graph_->size());
  findings_.report_incomplete(Incompleteness::Cause::kUnconfirmed, why_far_fetched());
}

// Counts a run, and reports what it met.
void Session::judge(Run run) {
  if (runtime.halts.noted().cause != Incompleteness::Cause::kNone) {
    findings_.report_incomplete(runtime.halts.noted().cause, runtime.halts.noted().message,
                                runtime.halts.noted().stack);
    // Each further execution could take as long.
    if (runtime.halts.met_endless_loop()) findings_.end_search();
  }
  if (run == Run::kHalted) {
    if (runtime.halts.halt().fault != FaultKind::kNone) {
      findings_.report_fault(*graph_, runtime.scheduler.performed_events());
    } else if (runtime.halts.halt().cause != Incompleteness::Cause::kNone) {
      findings_.report_incomplete(runtime.halts.halt().cause, runtime.halts.halt().message, runtime.halts.halt().stack);
      findings_.end_search();
    }
    return;
  }
  Ending ending = run == Run::kEnded ? classify(*graph_, runtime.scheduler) : Ending{Ending::kBlocked};
  if (ending.type != Ending::kBlocked && !is_execution_possible()) ending = {Ending::kBlocked};
  if (ending.type == Ending::kComplete && settings_.finds_leaks && find_leak() != nullptr) {
    if (have_all_functions_returned(*graph_)) return report_ending();
    findings_.report_incomplete(
        Incompleteness::Cause::kUnmodelled,
        "a block is leaked, unless a variable of a function that has not returned points to it");
  }
  if (ending.type == Ending::kComplete) return findings_.count_complete(runtime.state.library.output);
  findings_.count_blocked();
  if (ending.spare_notifications > 0) {
    assumptions_.ask_for_rounds(runtime.state.locations.address(ending.location), ending.spare_notifications);
  }
  if (ending.type == Ending::kBlocked) return;
  // A thread may look stuck only because of an assumption that is already refuted.
  if (assumptions_.refuted()) {
    assumptions_.start_again = true;
  } else {
    report_ending();
  }
}

bool Session::must_stop() {
  constexpr unsigned kRunsBetweenCounts = 64;
  if (++runs_ % kRunsBetweenCounts == 0 || settings_.max_executions != 0) findings_.publish_counts();
  const Results& results = channel_.results;
  const bool enough = settings_.max_executions != 0 &&
                      results.executions + (settings_.mode == Mode::kExhaustive ? 0 : results.blocked.load()) >=
                          settings_.max_executions;
  if (enough || channel_.stop.load(std::memory_order_relaxed)) {
    findings_.report_incomplete(Incompleteness::Cause::kStopped, "");
    findings_.end_search();
  }
  return findings_.must_end() || assumptions_.start_again.load(std::memory_order_relaxed);
}

void Session::search_once() {
  constexpr unsigned kRunsBetweenEstimates = 256;
  graph_->truncate(0);
  runtime.options.reuses.choose_among({assumptions_.reuses.begin(), assumptions_.reuses.end()});
  runtime.scheduler.begin_pass();
  channel_.results.progress = 0;
  Explorer explorer(runtime.scheduler, *graph_, settings_.model);
  Inspector inspector(findings_, assumptions_);
  workers_.begin();
  while (explorer.next_branch() && !must_stop()) {
    const Run run = explorer.run();
    judge(run);
    if (run == Run::kEnded) inspector.inspect(*graph_, explorer.take_unchanged());
    if (runs_ % kRunsBetweenEstimates == 0) channel_.results.progress += explorer.take_progress();
    if (!workers_.could_share() || !explorer.can_split()) continue;
    findings_.publish_counts();
    findings_.publish_outcomes();
    if (const Workers::Forked forked = workers_.fork(); forked != Workers::Forked::kNo) {
      explorer.keep_half(forked == Workers::Forked::kChild);
    }
  }
  channel_.results.progress += explorer.take_progress();
  findings_.publish_counts();
  findings_.publish_outcomes();
  require(workers_.finish(), "fencepost: a worker died");
}

void Session::search() {
  for (;;) {
    search_once();
    if (findings_.must_end()) return;
    if (assumptions_.start_again || assumptions_.refuted()) {
      assumptions_.drop_refuted();
      findings_.forget_pass();
    } else if (std::popcount(assumptions_.ordered_ids()) > SearchAssumptions::kMaxOrderedIds) {
      return findings_.report_incomplete(Incompleteness::Cause::kLimit,
                                         "the ids of more than five threads are compared by their order");
    } else if (assumptions_.next_order_of_ids()) {
      findings_.keep_passes();
    } else {
      return;
    }
  }
}

const Graph* Session::sample(Chooser& chooser) {
  for (;;) {
    if (assumptions_.start_again || assumptions_.refuted()) {
      assumptions_.drop_refuted();
      graph_->truncate(0);
      runtime.scheduler.begin_pass();
    }
    if (must_stop()) return nullptr;
    judge(Sampler(runtime.scheduler, *graph_, settings_.model).sample(chooser));
    if (!assumptions_.start_again) return findings_.must_end() ? nullptr : graph_.get();
  }
}

void Session::sample_randomly() {
  PriorityChooser chooser(settings_.seed);
  // Every other execution reuses freed memory.
  while (sample(chooser) != nullptr) runtime.options.reuses_memory = !runtime.options.reuses_memory;
}

void Session::replay() {
  channel_.results.schedule = settings_.schedule;
  if (const std::optional<Recording> recording = decode(settings_.schedule, assumptions_)) {
    relocate_mixed_size_words(*recording, assumptions_);
    findings_.explain(*recording);
  }
  if (channel_.results.trace.kind == FaultKind::kNone && runtime.halts.halt().cause != Incompleteness::Cause::kNone) {
    findings_.report_incomplete(runtime.halts.halt().cause, runtime.halts.halt().message, runtime.halts.halt().stack);
  }
}

void Session::finish() {
  if (findings_.has_fault()) {
    graph_->truncate(0);
    findings_.explain_fault();
  }
  findings_.publish_counts();
  findings_.publish_outcomes();
  channel_.results.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  channel_.results.finished = true;
  _exit(0);
}

void Session::run() {
  if (settings_.mode == Mode::kExhaustive) search();
  if (settings_.mode == Mode::kRandom) sample_randomly();
  if (settings_.mode == Mode::kFuzz) fuzz(*this, channel_);
  if (settings_.mode == Mode::kReplay) replay();
  finish();
}

}  // namespace fencepost::checker
