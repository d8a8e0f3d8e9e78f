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
          {"outcomes", std::move(outcomes)},
          {"load_buffering", result.results->load_buffering.found},
          {"seconds", {{"compile", report.compile_seconds}, {"explore", report.explore_seconds}}},
          {"model", word(report.model)},
          {"covers_aarch64", result.verdict == Verdict::kVerified && report.model == Model::kCpp20},
          {"message", or_null(report.finding.headline)},
          {"locations", remarks_json(report.finding)},
          {"steps", steps_json(report.finding)},
          {"x86_64", or_null(report.on_x86 ? word(*report.on_x86) : "")},
          {"replay", or_null(report.token)},
          {"graph", or_null(violation ? to_dot(report.finding) : "")},
          {"text", to_text(report)}};
}

}  // namespace

std::string to_json(const CheckReport& report) { return dump(check_json(report)); }

}  // namespace fencepost::checker
