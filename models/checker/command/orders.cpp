#include "models/checker/command/orders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/checker/command/exit_code.hpp"
#include "models/checker/command/json.hpp"
#include "models/checker/command/progress_line.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

constexpr std::array<std::string_view, 5> kStatusWords{"needed", "can-weaken", "relaxed", "unreached", "unknown"};

std::size_t count_sites(const Survey& survey, Status status) {
  return static_cast<std::size_t>(std::ranges::count(survey.sites, status, &Judgement::status));
}

std::string evidence_text(const Evidence& evidence, bool whole) {
  const char* on_x86 = evidence.on_x86 == OnX86::kHidden    ? "x86-64 would hide it"
                       : evidence.on_x86 == OnX86::kUnknown ? "not known whether x86-64 would hide it"
                                                            : "x86-64 would not hide it";
  const Finding& finding = evidence.finding;
  const std::string where = finding.remarks.empty() ? "" : to_text(finding.remarks.back().position);
  return fmt::format("    as {}, {} fails: {}{}{}; {}\n{}", word(evidence.order), evidence.scenario.string(),
                     evidence.kind == FaultKind::kNone ? "load-buffering race" : finding.headline,
                     where.empty() ? "" : ", at ", where, on_x86,
                     whole ? indented(to_text(finding), "        ") + "\n" : "");
}

std::string callers_text(const Judgement& judgement) {
  std::string text;
  for (const auto& [position, status] : judgement.callers) {
    text += fmt::format("    the caller at {} {}\n", to_text(position),
                        status == Status::kNeeded      ? "needs it"
                        : status == Status::kCanWeaken ? "could do with less, if the others keep it"
                                                       : "may need it");
  }
  return text;
}

std::string summary_text(const Survey& survey, bool counterexamples) {
  const auto passing = std::ranges::count_if(
      survey.scenarios, [](const ScenarioReport& each) { return each.result.verdict == Verdict::kVerified; });
  std::string counts;
  for (std::size_t status = 0; status < kStatusWords.size(); ++status) {
    const std::size_t count = count_sites(survey, static_cast<Status>(status));
    if (count > 0) counts += fmt::format(", {} {}", count, kStatusWords.at(status));
  }
  std::string text = fmt::format("{}: {} of {} verified as written, under --model {}\ncovered: {}{}\n",
                                 word(survey.verdict), passing, counted(survey.scenarios.size(), "scenario"),
                                 word(survey.model), counted(survey.sites.size(), "order"), counts);
  if (survey.verdict == Verdict::kVerified) text += fmt::format("{}\n", coverage(survey.model));
  if (count_sites(survey, Status::kCanWeaken) > 0) {
    text += "The suggestions were verified together. They hold for the scenarios given, and may not for other uses.\n";
  }
  if (!counterexamples && count_sites(survey, Status::kNeeded) > 0) {
    text += "--counterexamples shows in full why each order is needed.\n";
  }
  return text;
}

}  // namespace

std::string_view word(Status status) { return kStatusWords.at(static_cast<std::size_t>(status)); }

std::string to_text(const Evidence& evidence) {
  const bool race = evidence.kind == FaultKind::kNone;
  return fmt::format("{}\n{}{}", printable(evidence.finding.headline), to_text(evidence.finding),
                     race ? "" : "\n" + hardware_verdict(evidence.kind, evidence.on_x86) + "\n");
}

std::string to_text(const Judgement& judgement, bool counterexamples) {
  const SourceSite& site = judgement.site;
  std::string text =
      fmt::format("{}: {}: {} {}", to_text(site.position), word(judgement.status), word(site.role), word(site.order));
  if (judgement.suggested) text += fmt::format(" -> {}", word(*judgement.suggested));
  if (!judgement.wrapper.empty()) text += fmt::format(" (in {})", judgement.wrapper);
  if (judgement.given_suggestions) text += ", once the suggestions above are taken";
  if (!judgement.cause.empty()) text += fmt::format(" ({})", judgement.cause);
  text += '\n';
  for (const Evidence& evidence : judgement.evidence) text += evidence_text(evidence, counterexamples);
  return text + callers_text(judgement);
}

std::string to_text(const Survey& survey, bool counterexamples) {
  std::string text;
  for (const auto& [source, result, finding] : survey.scenarios) {
    if (result.verdict == Verdict::kVerified) continue;
    text += fmt::format("{}: {} as written: {}\n{}\n", source.string(), word(result.verdict), finding.headline,
                        to_text(finding));
  }
  for (const Judgement& judgement : survey.sites) text += to_text(judgement, counterexamples);
  return printable(text + (survey.sites.empty() ? "" : "\n") + summary_text(survey, counterexamples)) +
         assumptions_text(survey.assumptions);
}

int run_orders(OrdersOptions options) {
  ProgressLine line;
  options.on_progress = [&](const std::string& text) { line.show(text); };
  const Survey result = survey(options);
  line.show("");
  fmt::print("{}", options.json ? to_json(result) : to_text(result, options.counterexamples));

  if (result.verdict != Verdict::kVerified || !options.strict) return exit_code(result.verdict);
  if (count_sites(result, Status::kCanWeaken) + count_sites(result, Status::kUnreached) > 0) {
    return exit_code(Verdict::kViolation);
  }
  return exit_code(count_sites(result, Status::kUnknown) > 0 ? Verdict::kInconclusive : Verdict::kVerified);
}

}  // namespace fencepost::checker
