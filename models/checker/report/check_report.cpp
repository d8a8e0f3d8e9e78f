#include "models/checker/report/check_report.hpp"

#include "models/checker/client/fuzz.hpp"
#include "models/checker/client/token.hpp"
#include "models/checker/report/explain.hpp"

namespace fencepost::checker {
namespace {

constexpr double kSecondsForX86 = 2;

}  // namespace

CheckReport check(const SearchRequest& request, const Dialect& dialect, bool all_steps) {
  const Stopwatch stopwatch;
  const bool fuzzes = request.mode == Mode::kFuzz;
  CheckReport report{request.model, fuzzes ? fuzz(request) : search(request), {}, {}, "", 0, 0};
  report.explore_seconds = stopwatch.seconds();
  report.assumptions = dialect.assumptions;
  report.finding = explain(report.result, request.program, dialect, all_steps);
  if (report.result.verdict != Verdict::kViolation) return report;

  const Results& results = *report.result.results;
  report.token = replay_token(request, results.schedule);
  SearchRequest whole = request;
  whole.mode = Mode::kExhaustive;
  whole.max_executions = 0;
  whole.schedule.clear();
  ReorderedProgram program(std::move(whole));
  const TimeLimit limit =
      shorter(kSecondsForX86 + (fuzzes ? 0 : report.explore_seconds), stopwatch.rest_of(request.time_limit));
  report.on_x86 = ask_x86(results.trace, program, [](Reordering&) {}, limit);
  return report;
}

}  // namespace fencepost::checker
