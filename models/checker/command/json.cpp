#include "models/checker/command/json.hpp"

#include <nlohmann/json.hpp>

#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

/// Programs print what they like, so bytes that are not UTF-8 are replaced.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json located(const Position& position) {
  return {{"file", or_null(short_path(position.file))}, {"line", position.line}};
}

Json remarks_json(const Finding& finding) {
  Json remarks = Json::array();
  for (const Remark& remark : finding.remarks) {
    remarks.push_back(located(remark.position));
    remarks.back()["text"] = remark.text;
  }
  return remarks;
}

Json steps_json(const Finding& finding) {
  Json steps = Json::array();
  for (const Row& row : finding.rows) {
    steps.push_back(located(row.position));
    steps.back().update({{"thread", row.thread}, {"action", row.action}, {"note", row.note}, {"faulty", row.faulty}});
  }
  return steps;
}

Json check_json(const CheckReport& report) {
  const SearchResult& result = report.result;
  const bool violation = result.verdict == Verdict::kViolation;
  Json outcomes = Json::array();
  for (const auto& [output, executions] : result.outcomes) {
    outcomes.push_back({{"output", output}, {"executions", executions}});
  }
  return {{"verdict", word(result.verdict)},
          {"kind", or_null(word(result.results->trace.kind))},
          {"executions", result.results->executions.load()},
          {"blocked", result.results->blocked.load()},
          {"reads_from_pairs", result.results->fuzz.pairs == 0 ? Json() : Json(result.results->fuzz.pairs)},
          {"outcomes", std::move(outcomes)},
          {"load_buffering", result.results->load_buffering.found},
          {"seconds", {{"compile", report.compile_seconds}, {"explore", report.explore_seconds}}},
          {"model", word(report.model)},
          {"covers_aarch64", result.verdict == Verdict::kVerified && report.model == Model::kCpp20},
          {"message", or_null(report.finding.headline)},
          {"locations", remarks_json(report.finding)},
          {"steps", steps_json(report.finding)},
          {"x86_64", or_null(report.on_x86 ? word(*report.on_x86) : "")},
          {"assumptions", report.assumptions},
          {"replay", or_null(report.token)},
          {"graph", or_null(violation ? to_dot(report.finding) : "")},
          {"text", to_text(report)}};
}

Json evidence_json(const Evidence& evidence) {
  const bool race = evidence.kind == FaultKind::kNone;
  return {{"order", word(evidence.order)},
          {"scenario", evidence.scenario.string()},
          {"kind", race ? "load-buffering" : word(evidence.kind)},
          {"message", evidence.finding.headline},
          {"x86_64", word(evidence.on_x86)},
          {"counterexample", to_text(evidence)},
          {"graph", or_null(race ? "" : to_dot(evidence.finding))}};
}

Json site_json(const Judgement& judgement) {
  Json evidence = Json::array();
  for (const Evidence& each : judgement.evidence) evidence.push_back(evidence_json(each));
  Json callers = Json::array();
  for (const CallerJudgement& caller : judgement.callers) {
    callers.push_back(located(caller.position));
    callers.back()["status"] = word(caller.status);
  }
  const SourceSite& site = judgement.site;
  Json json = located(site.position);
  json.update({{"column", site.position.column},
               {"operation", word(site.role)},
               {"order", word(site.order)},
               {"status", word(judgement.status)},
               {"suggested", or_null(judgement.suggested ? word(*judgement.suggested) : "")},
               {"given_suggestions", judgement.given_suggestions},
               {"cause", or_null(judgement.cause)},
               {"wrapper", or_null(judgement.wrapper)},
               {"callers", std::move(callers)},
               {"evidence", std::move(evidence)}});
  return json;
}

Json survey_json(const Survey& survey) {
  Json sites = Json::array();
  for (const Judgement& judgement : survey.sites) sites.push_back(site_json(judgement));
  Json scenarios = Json::array();
  for (const auto& [source, result, finding] : survey.scenarios) {
    scenarios.push_back({{"file", source.string()},
                         {"verdict", word(result.verdict)},
                         {"kind", or_null(word(result.results->trace.kind))},
                         {"executions", result.results->executions.load()},
                         {"message", or_null(finding.headline)},
                         {"counterexample", or_null(to_text(finding))}});
  }
  return {{"verdict", word(survey.verdict)},
          {"model", word(survey.model)},
          {"sites", std::move(sites)},
          {"assumptions", survey.assumptions},
          {"scenarios", std::move(scenarios)},
          {"seconds", {{"compile", survey.compile_seconds}, {"total", survey.seconds}}}};
}

Json unit_json(const UnitReview& unit) {
  Json scenarios = Json::array();
  for (const ScenarioRun& run : unit.runs) {
    scenarios.push_back({{"file", run.source.string()},
                         {"build", run.product ? "product" : "debug"},
                         {"error", or_null(run.error)},
                         {"check", run.report ? check_json(*run.report) : Json()}});
  }
  return {{"name", unit.name},
          {"verdict", or_null(unit.runs.empty() ? "" : word(unit.worst().verdict()))},
          {"result", result_of(unit)},
          {"executions", unit.executions()},
          {"assumptions", unit.assumptions},
          {"scenarios", std::move(scenarios)}};
}

Json review_json(const Review& review) {
  Json units = Json::array();
  Json kind;
  for (const UnitReview& unit : review.units) {
    units.push_back(unit_json(unit));
    if (kind.is_null() && !unit.runs.empty() && unit.worst().report) {
      kind = or_null(word(unit.worst().report->result.results->trace.kind));
    }
  }
  Json sites = Json::array();
  for (const Judgement& judgement : review.orders) sites.push_back(site_json(judgement));
  Json unreached = Json::array();
  for (const Unreached& each : review.unreached) {
    unreached.push_back({{"file", short_path(each.file)}, {"lines", each.lines}, {"cause", each.cause}});
  }
  return {
      {"verdict", word(review.verdict)}, {"kind", std::move(kind)},           {"executions", review.executions()},
      {"model", word(review.model)},     {"base", or_null(review.base)},      {"units", std::move(units)},
      {"sites", std::move(sites)},       {"unreached", std::move(unreached)}, {"seconds", {{"total", review.seconds}}},
      {"markdown", to_markdown(review)}};
}

}  // namespace

std::string to_json(const CheckReport& report) { return dump(check_json(report)); }

std::string to_json(const Survey& survey) { return dump(survey_json(survey)); }

std::string to_json(const Review& review) { return dump(review_json(review)); }

}  // namespace fencepost::checker
