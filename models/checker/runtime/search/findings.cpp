#include "models/checker/runtime/search/findings.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/search/leaks.hpp"
#include "models/checker/runtime/search/tracer.hpp"

namespace fencepost::checker {
namespace {

void copy_text(std::string_view from, Text& to) { to[from.copy(to.data(), to.size() - 1)] = '\0'; }

}  // namespace

Findings::Findings(Channel& channel, const std::string& channel_path, SearchAssumptions& assumptions)
    : results_(channel.results),
      assumptions_(assumptions),
      shared_(make_shared_with_workers<Shared>()),
      outcomes_file_(open((channel_path + kOutcomesSuffix).c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR)) {
  require(outcomes_file_ >= 0, "fencepost: open");
}

void Findings::count_complete(const std::string& output) {
  constexpr std::size_t kMostOutcomesHeld = 1U << 16U;
  ++executions_;
  if (last_outcome_ == nullptr || last_outcome_->first != output) {
    if (outcomes_.size() == kMostOutcomesHeld) publish_outcomes();
    last_outcome_ = &*outcomes_.try_emplace(output).first;
  }
  ++last_outcome_->second;
}

void Findings::publish_counts() {
  results_.executions += std::exchange(executions_, 0);
  results_.blocked += std::exchange(blocked_, 0);
}

void Findings::publish_outcomes() {
  std::string records;
  for (const auto& [output, executions] : outcomes_) {
    const Outcome outcome{executions, output.size()};
    records.append(reinterpret_cast<const char*>(&outcome), sizeof outcome).append(output);
  }
  // One write, so that the records of two workers do not mix.
  require(write(outcomes_file_, records.data(), records.size()) == std::ssize(records), "fencepost: write");
  outcomes_.clear();
  last_outcome_ = nullptr;
}

void Findings::keep_passes() {
  kept_executions_ = results_.executions;
  kept_blocked_ = results_.blocked;
  kept_outcomes_ = lseek(outcomes_file_, 0, SEEK_END);
}

void Findings::forget_pass() {
  results_.executions = kept_executions_;
  results_.blocked = kept_blocked_;
  require(ftruncate(outcomes_file_, kept_outcomes_) == 0, "fencepost: ftruncate");
}

void Findings::report_incomplete(Incompleteness::Cause cause, std::string_view message, const CallStack& stack) {
  if (shared_.incompleteness.exchange(true)) return;
  results_.incompleteness.cause = cause;
  copy_text(message, results_.incompleteness.message);
  results_.incompleteness.stack = stack;
}

void Findings::report_load_buffering(const Graph& graph, const BufferedLoad& race) {
  if (shared_.load_buffering.exchange(true)) return;
  const auto tracer = std::make_unique<Tracer>(Halt{});
  runtime.scheduler.replay(graph, graph.size());
  results_.load_buffering = {true, tracer->describe(graph, race.read), tracer->describe(graph, race.onward),
                             tracer->describe(graph, race.write)};
}

void Findings::report_fault(const Graph& graph, EventId count) {
  end_search();
  if (!shared_.fault.exchange(true)) record_fault(graph, count);
}

void Findings::record_fault(const Graph& graph, EventId count) {
  const bool is_explored = runtime.options.environment.role == Environment::Role::kExplored;
  const Environment environment{is_explored ? Environment::Role::kReplayed : Environment::Role::kFixed,
                                course_of_execution()};
  shared_.fault_follows_a_choice = runtime.state.deciders != 0;
  const auto is_kept = [](const Event& event) { return !is_environment_event(event.action); };
  encode({runtime.options.reuses_memory, record(graph, count, is_kept), runtime.options.input.part_read(),
          runtime.state.library.took_revised_steps, runtime.options.reuses.choices(), environment},
         assumptions_, results_.schedule);
}

FaultKind Findings::run_again(Graph& graph, const Recording& recording) {
  const Run run = Sampler(runtime.scheduler, graph, runtime.options.settings->model).replay(recording.steps);
  if (run == Run::kEnded && classify(graph, runtime.scheduler).type == Ending::kComplete)
    count_complete(runtime.state.library.output);
  return fault_of(graph, run);
}

void run_as_recorded(const Recording& recording) {
  runtime.options.reuses_memory = recording.reuses_memory;
  runtime.options.takes_revised_steps = recording.takes_revised_steps;
  runtime.options.reuses.choose_among(recording.reuses);
  runtime.options.input.set(recording.input);
  runtime.options.environment = recording.environment;
}

FaultKind fault_of(const Graph& graph, Run run) {
  if (run != Run::kEnded) return runtime.halts.halt().fault;
  const Ending::Type ending = classify(graph, runtime.scheduler).type;
  if (ending == Ending::kComplete && runtime.options.settings->finds_leaks && find_leak() != nullptr)
    return FaultKind::kLeak;
  if (ending == Ending::kDeadlock) return FaultKind::kDeadlock;
  return ending == Ending::kLivelock ? FaultKind::kLivelock : FaultKind::kNone;
}

void Findings::explain(const Recording& recording) {
  const auto graph = std::make_unique<Graph>(runtime.options.settings->old_release_sequences);
  run_as_recorded(recording);
  runtime.scheduler.begin_pass();
  // A first run shows which accesses clash, so that the second can look out for them. A debugger sees only one.
  Halt clash;
  if (!runtime.options.settings->under_debugger) {
    const FaultKind kind = run_again(*graph, recording);
    if (kind == FaultKind::kNone) return;
    if (kind == FaultKind::kDataRace || kind == FaultKind::kInvalidAccess) clash = runtime.halts.halt();
  }
  const auto tracer = std::make_unique<Tracer>(clash);
  Trace& trace = results_.trace;
  const FaultKind kind = run_again(*graph, recording);
  if (kind == FaultKind::kNone) return;
  tracer->write_trace(*graph, trace);
  trace.kind = kind;
  if (const Block* leak = kind == FaultKind::kLeak ? find_leak() : nullptr) {
    copy_text("nothing points to a block of " + std::to_string(leak->size) + " bytes", trace.message);
    trace.thread = leak->made.thread;
    trace.stack = tracer->allocation_of(leak->address);
    trace.stuck_count = 0;
  }
  if (runtime.halts.halt().fault != FaultKind::kNone) copy_text(runtime.halts.halt().message, trace.message);
  if (runtime.halts.halt().fault == FaultKind::kNone && runtime.options.settings->under_debugger) raise(SIGTRAP);
}

void Findings::explain_fault() {
  if (const std::optional<Recording> recording = decode(results_.schedule, assumptions_)) explain(*recording);
  if (results_.trace.kind != FaultKind::kNone) return;
  if (shared_.fault_follows_a_choice) {
    report_incomplete(Incompleteness::Cause::kUnconfirmed, kBeyondTheSolver);
  } else {
    report_incomplete(Incompleteness::Cause::kNondeterminism,
                      "an execution met a fault, but not when it was run again");
  }
}

}  // namespace fencepost::checker
