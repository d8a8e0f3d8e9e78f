#include "models/checker/command/hotspot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/checker/command/check.hpp"
#include "models/checker/command/exit_code.hpp"
#include "models/checker/command/json.hpp"
#include "models/checker/command/orders.hpp"
#include "models/checker/command/progress_line.hpp"
#include "models/checker/report/words.hpp"
#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kErrorLines = 30;

/// A part of the report, which both formats show as it is.
struct Section {
  std::string title;
  std::string text;
};

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char letter) {
    return is_name_letter(letter) || std::string_view("/.-+").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string first_lines(const std::string& text) {
  std::size_t lines = 0;
  const auto end = std::ranges::find_if(text, [&](char letter) { return letter == '\n' && ++lines == kErrorLines; });
  return std::string(text.begin(), end) + (end == text.end() ? "" : "\n...");
}

Section failure_section(const Review& review, const UnitReview& unit) {
  const ScenarioRun& worst = unit.worst();
  std::string text = indented(worst.report ? to_text(*worst.report) : first_lines(worst.error), "");
  std::string flags;
  for (const std::string& flag : review.flags) flags += " " + shell_word(flag);
  if (worst.product) flags += " -DPRODUCT";
  text += fmt::format("This scenario alone: fencepost check --model {} --jdk {} {}{}{}\n", word(review.model),
                      shell_word(review.tree), shell_word(short_path(worst.source)), flags.empty() ? "" : " --", flags);
  for (const ScenarioRun& run : unit.runs) {
    if (&run == &worst || !run.report || run.verdict() == Verdict::kVerified) continue;
    text += fmt::format("Also {}: {}\n", run.name(), run.report->finding.headline);
  }
  return {fmt::format("{}: {}", unit.name, worst.name()), text};
}

/// A conservative update is a relaxed one between fences, and a CAS has two orders. One line is enough for each.
std::string orders_text(const std::vector<Judgement>& judgements) {
  std::string text;
  for (const Judgement& judgement : judgements) {
    const auto says_more = [&](const Judgement& other) {
      return other.site.position == judgement.site.position &&
             (other.site.order != Order::kRelaxed || other.site.role < judgement.site.role);
    };
    if (judgement.site.order == Order::kRelaxed && std::ranges::any_of(judgements, says_more)) continue;
    text += to_text(judgement, false);
  }
  if (std::ranges::count(judgements, Status::kCanWeaken, &Judgement::status) > 0) {
    text += "can-weaken holds for the bundled scenarios. Other code in the JVM may rely on the order.\n";
  }
  return text.empty() ? "No scenario performs an atomic operation or a fence on a changed line.\n" : text;
}

std::string unreached_text(const std::vector<Unreached>& all) {
  std::string text;
  for (const auto& [file, lines, cause, in_hotspot] : all) {
    if (lines.empty()) text += fmt::format("{}: {}\n", short_path(file), cause);
    for (const int line : lines) {
      const Position position{file, line};
      text += fmt::format("{}: {}\n    | {}\n", to_text(position), cause, source_text(position));
    }
  }
  return text;
}

std::vector<Section> sections_of(const Review& review) {
  std::vector<Section> sections;
  std::string assumptions;
  for (const UnitReview& unit : review.units) {
    if (!unit.runs.empty() && unit.worst().verdict() != Verdict::kVerified)
      sections.push_back(failure_section(review, unit));
    for (const std::string& assumption : unit.assumptions)
      assumptions += fmt::format("{}: {}\n", unit.name, assumption);
  }
  if (!review.base.empty()) sections.push_back({"Orderings on changed lines", orders_text(review.orders)});
  if (!review.unreached.empty())
    sections.push_back({"Changes that no scenario reached", unreached_text(review.unreached)});
  if (!assumptions.empty()) sections.push_back({"Assumptions", assumptions});
  return sections;
}

std::string extent_of(const UnitReview& unit) {
  if (unit.runs.empty()) return "";
  return fmt::format("{}, {}", counted(unit.runs.size() / 2, "scenario"), counted(unit.executions(), "execution"));
}

std::string verdict_text(const Review& review) {
  std::size_t checked = 0;
  std::size_t verified = 0;
  for (const UnitReview& unit : review.units) {
    if (unit.runs.empty()) continue;
    ++checked;
    if (unit.worst().verdict() == Verdict::kVerified) ++verified;
  }
  std::string text = fmt::format("{}: ", word(review.verdict));
  text += checked == 0 ? "no unit was checked" : fmt::format("{} of {} verified", verified, counted(checked, "unit"));
  if (!review.base.empty()) text += fmt::format(", for the changes since {}", review.base.substr(0, 12));
  if (std::ranges::any_of(review.unreached, &Unreached::in_hotspot)) text += "; some changes were not reached";
  text += fmt::format("\ncovered: {} of debug and product builds under --model {} in {:.1f} s\n",
                      counted(review.executions(), "execution"), word(review.model), review.seconds);
  return review.verdict == Verdict::kVerified ? fmt::format("{}{}\n", text, coverage(review.model)) : text;
}

/// In a fence that is longer than any in the text, so that all of it stays text.
std::string code_block(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}text\n{1}{0}\n", fence, text);
}

}  // namespace

std::string result_of(const UnitReview& unit) {
  if (unit.runs.empty()) return unit.skipped;
  const ScenarioRun& worst = unit.worst();
  if (worst.report) return std::string(word(worst.verdict()));
  return worst.error == ScenarioRun::kInterrupted ? worst.error : "does not compile";
}

std::string to_text(const Review& review) {
  std::string text;
  for (const auto& [title, body] : sections_of(review)) text += fmt::format("== {}\n{}\n", title, body);
  for (const UnitReview& unit : review.units) {
    text += unit.runs.empty() ? fmt::format("{:<26}{}\n", unit.name, result_of(unit))
                              : fmt::format("{:<26}{:<18}{}\n", unit.name, result_of(unit), extent_of(unit));
  }
  return printable(text + "\n" + verdict_text(review));
}

std::string to_markdown(const Review& review) {
  std::string text =
      fmt::format("### fencepost hotspot\n\n{}\n| Unit | Result | Explored |\n|---|---|---|\n", verdict_text(review));
  for (const UnitReview& unit : review.units) {
    text += fmt::format("| {} | {} | {} |\n", unit.name, result_of(unit), extent_of(unit));
  }
  for (const auto& [title, body] : sections_of(review)) text += fmt::format("\n#### {}\n\n{}", title, code_block(body));
  return printable(text);
}

int run_hotspot(HotspotOptions options) {
  ProgressLine line;
  options.on_progress = [&](const std::string& text) { line.show(text); };
  const Review result = review(options);
  line.show("");
  fmt::print("{}", options.json ? to_json(result) : options.markdown ? to_markdown(result) : to_text(result));
  return exit_code(result.verdict);
}

}  // namespace fencepost::checker
