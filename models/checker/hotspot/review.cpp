#include "models/checker/hotspot/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "models/checker/hotspot/changed_file.hpp"
#include "models/checker/hotspot/jdk.hpp"
#include "models/checker/hotspot/units.hpp"
#include "models/checker/orders/survey.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/parallel.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

// An edit can make a search endless. Each bundled one takes about a second at most.
constexpr double kSecondsEach = 30;

class Reviewer {
 public:
  explicit Reviewer(ReviewRequest request) : request_(std::move(request)), jdk_(request_.tree) {
    Jdk::configure(request_.search);
    Jdk::configure(request_.dialect);
    request_.dialect.own = {scenario_folder()};
    if (request_.base) patch_.emplace(jdk_.root(), *request_.base);
  }

  Review run() {
    choose_units();
    for_each_run("checking", [&](ScenarioRun& run) { check_run(run); });
    Review review{Verdict::kVerified, request_.search.model, request_.tree, request_.flags, "", {}, {}, {}, 0};
    if (patch_) {
      review.base = patch_->commit();
      review.unreached = find_unreached();
      review.orders = judge_orders();
    }
    review.units = std::move(units_);
    review.verdict = verdict_of(review);
    review.seconds = stopwatch_.seconds();
    return review;
  }

 private:
  std::vector<std::string> flags(const ScenarioRun& run) const {
    std::vector<std::string> users = request_.flags;
    if (run.product) users.emplace_back("-DPRODUCT");
    return jdk_.flags(users);
  }

  SearchRequest one_search() const {
    SearchRequest search = request_.search;
    search.jobs = 1;
    search.time_limit = stopwatch_.rest_of(search.time_limit).value_or(kSecondsEach);
    return search;
  }

  void for_each_run(std::string_view doing, const std::function<void(ScenarioRun&)>& task) {
    std::vector<ScenarioRun*> runs;
    for (UnitReview& unit : units_) {
      for (ScenarioRun& run : unit.runs) runs.push_back(&run);
    }
    run_tasks(request_.search.jobs, runs.size(), [&](std::size_t index) {
      if (interrupted()) return;
      request_.on_progress(fmt::format("{} scenario {} of {}", doing, index + 1, runs.size()));
      task(*runs[index]);
    });
  }

  void choose_units() {
    for (const Unit& unit : find_units(request_.units)) {
      UnitReview& review = units_.emplace_back(UnitReview{unit.name});
      if (!exists(jdk_.hotspot() / unit.only_with)) {
        review.skipped = "not in this tree";
        continue;
      }
      for (const std::filesystem::path& source : unit.scenarios) {
        for (const bool product : {false, true}) review.runs.push_back({source, product});
      }
    }
    for_each_run("reading", [&](ScenarioRun& run) {
      std::set<std::string> files = inputs_of(run.source, flags(run));
      const std::lock_guard lock(mutex_);
      inputs_[run.source].merge(files);
    });
    for (UnitReview& unit : units_) {
      const auto touched = [&](const ScenarioRun& run) { return is_touched(run); };
      if (patch_ && !unit.runs.empty() && std::ranges::none_of(unit.runs, touched)) {
        unit = {unit.name, "not touched by the patch"};
      }
      std::set<std::string> files;
      for (const ScenarioRun& run : unit.runs) files.insert(inputs_[run.source].begin(), inputs_[run.source].end());
      add_assumptions(files, unit.assumptions);
      compiled_.merge(files);
    }
  }

  /// A scenario whose includes cannot be followed may be touched.
  bool is_touched(const ScenarioRun& run) {
    const std::set<std::string>& files = inputs_[run.source];
    return files.empty() ||
           std::ranges::any_of(patch_->files(), [&](const auto& file) { return files.contains(file); });
  }

  void check_run(ScenarioRun& run) const {
    const ScratchFolder folder;
    const Stopwatch compiling;
    try {
      build({{run.source}, flags(run), folder / "program"});
    } catch (const UsageError& error) {
      if (!interrupted()) run.error = error.what();
      return;
    }
    const double compile_seconds = compiling.seconds();
    SearchRequest search = one_search();
    search.program = folder / "program";
    run.report = check(search, request_.dialect);
    run.report->compile_seconds = compile_seconds;
    run.error.clear();
  }

  std::vector<Unreached> find_unreached() {
    Coverage coverage;
    for_each_run("tracing", [&](ScenarioRun& run) {
      if (!run.report) return;
      unless_interrupted([&] {
        const Coverage more = measure_coverage(run.source, flags(run), one_search());
        const std::lock_guard lock(mutex_);
        merge(coverage, more);
      });
    });
    const bool complete = std::ranges::all_of(units_, [](const UnitReview& unit) {
      return unit.runs.empty() || unit.worst().verdict() == Verdict::kVerified;
    });
    const char* const cause = complete ? "no execution runs this" : "not run by the executions that were explored";
    std::vector<Unreached> unreached;
    for (const std::string& file : patch_->files()) {
      if (!compiled_.contains(file)) {
        unreached.push_back({file, {}, why_not_compiled(file), is_under(file, {jdk_.hotspot()})});
        continue;
      }
      const ChangedFile& changed = changed_.try_emplace(file, file, patch_->hunks(file)).first->second;
      std::set<int> lines = changed.unreached(coverage[file]);
      if (!lines.empty()) unreached.push_back({file, std::move(lines), cause, true});
    }
    return unreached;
  }

  std::string why_not_compiled(const std::string& file) const {
    if (!is_under(file, {jdk_.hotspot()})) return "not part of HotSpot";
    if (!std::filesystem::exists(file)) return "deleted";
    return jdk_.is_replaced(file) ? "the adapter replaces this file" : "no scenario includes this file";
  }

  /// The survey compiles all its sources with the same flags, so each build gets a source that selects it.
  std::vector<Judgement> judge_orders() const {
    const ScratchFolder folder;
    SurveyRequest request{.sources = {},
                          .flags = jdk_.flags(request_.flags),
                          .search = request_.search,
                          .time_limit_each = one_search().time_limit,
                          .dialect = request_.dialect,
                          .wanted = {},
                          .on_progress = request_.on_progress,
                          .wanted_by_caller = true};
    request.flags.push_back("-iquote" + scenario_folder().string());
    request.search.time_limit = stopwatch_.rest_of(request.search.time_limit);
    request.wanted = [&](const Position& at) {
      return changed_.contains(at.file) && changed_.at(at.file).changes(at.line);
    };
    std::map<std::filesystem::path, std::string> names;
    for (const UnitReview& unit : units_) {
      for (const ScenarioRun& run : unit.runs) {
        if (!run.report) continue;
        request.sources.push_back(folder / fmt::format("{}.cpp", names.size()));
        names[request.sources.back()] = run.name();
        write_file(request.sources.back(),
                   fmt::format("{}#include \"{}\"\n", run.product ? "#undef ASSERT\n#define PRODUCT\n" : "",
                               run.source.filename().string()));
      }
    }
    if (request.sources.empty() || interrupted()) return {};
    std::vector<Judgement> judgements = survey(request).sites;
    for (Judgement& judgement : judgements) {
      for (Evidence& evidence : judgement.evidence) evidence.scenario = names.at(evidence.scenario);
      for (const auto& [source, name] : names) {
        if (judgement.cause.starts_with(source.native())) judgement.cause.replace(0, source.native().size(), name);
      }
    }
    return judgements;
  }

  static Verdict verdict_of(const Review& review) {
    std::set<Verdict> verdicts;
    for (const UnitReview& unit : review.units) {
      if (!unit.runs.empty()) verdicts.insert(unit.worst().verdict());
    }
    if (verdicts.contains(Verdict::kViolation)) return Verdict::kViolation;
    const bool whole = !interrupted() && std::ranges::none_of(review.unreached, &Unreached::in_hotspot);
    return whole && verdicts == std::set{Verdict::kVerified} ? Verdict::kVerified : Verdict::kInconclusive;
  }

  ReviewRequest request_;
  const Jdk jdk_;
  const Stopwatch stopwatch_;
  std::optional<Patch> patch_;
  std::vector<UnitReview> units_;
  std::set<std::string> compiled_;
  std::map<std::string, ChangedFile> changed_;
  std::mutex mutex_;  ///< Guards what the tasks of for_each_run share.
  std::map<std::filesystem::path, std::set<std::string>> inputs_;
};

}  // namespace

const ScenarioRun& UnitReview::worst() const {
  return *std::ranges::min_element(runs, {}, [](const ScenarioRun& run) {
    if (run.verdict() == Verdict::kViolation) return std::pair(0, run.report->finding.rows.size());
    return std::pair(!run.report ? 1 : run.verdict() == Verdict::kInconclusive ? 2 : 3, std::size_t{0});
  });
}

std::uint64_t UnitReview::executions() const {
  std::uint64_t sum = 0;
  for (const ScenarioRun& run : runs) sum += run.report ? run.report->result.results->executions.load() : 0;
  return sum;
}

std::uint64_t Review::executions() const {
  std::uint64_t sum = 0;
  for (const UnitReview& unit : units) sum += unit.executions();
  return sum;
}

Review review(const ReviewRequest& request) { return Reviewer(request).run(); }

}  // namespace fencepost::checker
