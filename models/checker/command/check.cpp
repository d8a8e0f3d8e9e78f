#include "models/checker/command/check.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "models/checker/client/fuzz.hpp"
#include "models/checker/client/token.hpp"
#include "models/checker/command/build.hpp"
#include "models/checker/command/exit_code.hpp"
#include "models/checker/command/json.hpp"
#include "models/checker/command/progress_line.hpp"
#include "models/checker/report/words.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"
#include "models/checker/toolchain/marks.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kOutcomesListed = 12;

std::string outcomes_text(const std::map<std::string, std::uint64_t>& outcomes) {
  if (outcomes.empty() || (outcomes.size() == 1 && outcomes.contains(""))) return "";
  std::string text = fmt::format("\n{}:\n", counted(outcomes.size(), "distinct output"));
  std::size_t listed = 0;
  for (const auto& [output, executions] : outcomes) {
    if (listed++ == kOutcomesListed) return text + "  ... --json lists them all\n";
    std::string line;
    for (const char letter : output.substr(0, output.size() - (output.ends_with('\n') ? 1 : 0))) {
      line += letter == '\n' ? "\\n" : std::string(1, letter);
    }
    text += fmt::format("  {:>18}  {}{}\n", counted(executions, "execution"), printable(line.substr(0, 90)),
                        line.size() > 90 ? "..." : "");
  }
  return text;
}

/// The count includes the faulty execution.
std::string counts_text(const CheckReport& report) {
  const std::uint64_t faulty = report.result.verdict == Verdict::kViolation ? 1 : 0;
  return fmt::format("{} under --model {} in {:.2f} s",
                     counted(report.result.results->executions + faulty, "execution"), word(report.model),
                     report.explore_seconds);
}

/// A failure here is reported, but leaves the verdict and the exit code alone.
void draw(const CheckReport& report, const std::filesystem::path& file, const ScratchFolder& folder) {
  try {
    if (report.result.verdict != Verdict::kViolation) throw UsageError("there is no counterexample");
    write_file(folder / "graph.dot", to_dot(report.finding));
    const Finished dot = run_and_capture({"dot", "-Tsvg", "-o", folder / "graph.svg", folder / "graph.dot"});
    if (dot.status != 0) throw UsageError("dot failed: " + dot.output);
    write_file(file, contents(folder / "graph.svg"));
  } catch (const UsageError& error) {
    fmt::print(stderr, "fencepost: no graph was drawn: {}\n", error.what());
  }
}

}  // namespace

std::string to_text(const CheckReport& report) {
  const SearchResult& result = report.result;
  if (result.verdict == Verdict::kVerified) {
    return fmt::format("verified: no execution is faulty\ncovered: {}\n{}\n{}", counts_text(report),
                       coverage(report.model), outcomes_text(result.outcomes));
  }
  std::string text =
      fmt::format("{}: {}\n{}", word(result.verdict), printable(report.finding.headline), to_text(report.finding));
  if (result.verdict == Verdict::kViolation) {
    return text + fmt::format("\n{}\nExplored {}.\nTo run this execution again, add: --replay {}\n",
                              hardware_verdict(result.results->trace.kind, *report.on_x86), counts_text(report),
                              report.token);
  }
  text += fmt::format("No fault was found in {}.\n", counts_text(report));
  if (const std::uint32_t pairs = result.results->fuzz.pairs; pairs != 0) {
    text += fmt::format("They reached {}.\n", counted(pairs, "reads-from pair"));
  }
  text += result.only_load_buffering ? "This covers x86-64. It does not cover AArch64 until that race is removed.\n"
                                     : "That is no proof: it does not cover AArch64, x86-64 or any other machine.\n";
  return text + outcomes_text(result.outcomes);
}

int run_check(CheckOptions options) {
  const ScratchFolder folder;
  const Stopwatch compiling;
  if (options.search.program.empty()) {
    options.search.program = folder / "program";
    unless_interrupted([&] {
      build({options.sources, options.flags, options.search.program});
      if (!options.save.empty()) save_program(options.search.program, "--save", options.save);
    });
  } else {
    refuse_outdated_program(options.search.program);
  }
  const double compile_seconds = options.sources.empty() ? 0 : compiling.seconds();

  ProgressLine line;
  options.search.on_progress = [&](const Progress& progress) { line.show(to_text(progress)); };
  CheckReport report = check(options.search, options.dialect, options.all_steps);
  report.compile_seconds = compile_seconds;
  line.show("");

  if (!options.graph.empty()) draw(report, options.graph, folder);
  fmt::print("{}", options.json ? to_json(report) : to_text(report) + assumptions_text(report.assumptions));
  if (report.result.verdict == Verdict::kViolation && !options.search.fuzz.crash.empty()) {
    std::fflush(stdout);
    write_file(options.search.fuzz.crash, faulty_input(report.result));
  }
  if (options.gdb && report.result.verdict == Verdict::kViolation) {
    std::fflush(stdout);
    apply_token(report.token, options.search);
    options.search.under_debugger = true;
    search(options.search);
  }
  return exit_code(report.result.verdict);
}

}  // namespace fencepost::checker
