#include "models/checker/report/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "models/checker/report/phrases.hpp"
#include "models/checker/report/relevance.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

std::vector<const Step*> every_step(const Trace& trace) {
  std::vector<const Step*> all;
  for (const Step& step : steps_of(trace)) all.push_back(&step);
  for (const Step& step : stuck_of(trace)) all.push_back(&step);
  return all;
}

std::string one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    if (letter != ' ' && letter != '\n') {
      line += letter;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

/// Tells one faulty execution.
class Narrator {
 public:
  Narrator(const Trace& trace, DebugInfo& debug)
      : trace_(trace), steps_(steps_of(trace)), debug_(debug), names_(debug, every_step(trace)) {}

  Finding tell(bool all_steps) && {
    const Selection selection =
        all_steps ? Selection{std::vector<bool>(steps_.size(), true), 0} : select_steps(trace_, debug_, names_);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (selection.shown[index]) add_step(static_cast<std::int32_t>(index));
    }
    if (rows_.contains(trace_.later)) {
      add_clash();
    } else if (!stuck_of(trace_).empty()) {
      add_stuck_threads();
    } else {
      add_failure();
    }
    finding_.notes = names_.legend();
    if (selection.cut > 0) {
      finding_.notes.push_back(fmt::format("Left out: {} with less bearing on the fault. --all-steps shows them.",
                                           counted(selection.cut, "step")));
    }
    if (trace_.omitted > 0)
      finding_.notes.push_back("Not recorded: the first " + counted(trace_.omitted, "step") + ".");
    finding_.output.assign(trace_.output.data(), std::min<std::size_t>(trace_.output_size, trace_.output.size()));
    return std::move(finding_);
  }

 private:
  const Step& step_at(std::int32_t index) const { return steps_[static_cast<std::size_t>(index)]; }

  std::size_t add_row(ThreadId thread, const CallStack& stack, std::string action, bool faulty) {
    const std::size_t row = finding_.rows.size();
    finding_.rows.push_back({names_.thread(thread), position_of(stack, debug_), std::move(action), "", faulty});
    if (const auto start = starts_.extract(thread))
      finding_.links.push_back({Link::Kind::kStarts, start.mapped(), row});
    last_rows_[thread] = row;
    return row;
  }

  void add_step(std::int32_t index) {
    const Step& step = step_at(index);
    const bool faulty = trace_.later >= 0 && (index == trace_.earlier || index == trace_.later);
    const std::size_t row = add_row(step.thread, step.stack, action_of(step, debug_, names_), faulty);
    rows_[index] = row;
    if (step.operation == Operation::kSpawn) starts_[step.other] = row;
    if (step.operation != Operation::kJoin) {
      finding_.rows[row].note = link_to_source(step, row) + link_to_missed(step, row);
    } else if (last_rows_.contains(step.other)) {
      finding_.links.push_back({Link::Kind::kStarts, last_rows_[step.other], row});
    }
  }

  std::string link_to_source(const Step& step, std::size_t row) {
    const bool access = is_access(step.operation);
    if (access && step.source == Step::kInitial) return trace_.omitted > 0 ? "an early value" : "the initial value";
    const auto source = rows_.find(step.source);
    if (source == rows_.end()) return "";
    const bool own = step_at(step.source).thread == step.thread;
    if (!own) {
      const bool ordered = step.synchronizes || !access;
      finding_.links.push_back({ordered ? Link::Kind::kSynchronizes : Link::Kind::kReads, source->second, row});
    }
    if (!access) return own ? "" : fmt::format("after step {}", source->second + 1);
    return fmt::format("from step {}{}", source->second + 1, own || step.synchronizes ? "" : ", not synchronized");
  }

  std::string link_to_missed(const Step& step, std::size_t row) {
    const auto missed = rows_.find(step.missed);
    if (missed == rows_.end() || !is_access(step.operation)) return "";
    finding_.links.push_back({Link::Kind::kMisses, missed->second, row});
    const Step& write = step_at(step.missed);
    const std::string value = write.operation == Operation::kPlainWrite ? "write" : names_.value(write, write.written);
    return fmt::format("; stale, misses the newer {} of step {}", value, missed->second + 1);
  }

  void add_clash() {
    const bool race = trace_.kind == FaultKind::kDataRace;
    const bool both = rows_.contains(trace_.earlier);
    // Only the earlier step can name a part of a block that is freed, or a variable that has ended.
    const bool earlier_names_it = both && (step_at(trace_.later).operation == Operation::kFree ||
                                           step_at(trace_.earlier).operation == Operation::kEndVariable);
    const std::string place = names_.place(step_at(earlier_names_it ? trace_.earlier : trace_.later));
    finding_.headline = race ? "data race on " + place : fmt::format("{}: {}", text_of(trace_.message), place);
    for (const std::int32_t index : {trace_.earlier, trace_.later}) {
      if (!rows_.contains(index)) continue;
      const Row& row = finding_.rows[rows_[index]];
      const std::string text = fmt::format("{} {} in step {}{}", row.thread, row.action, rows_[index] + 1,
                                           race && index == trace_.later ? ", and nothing orders the two" : "");
      finding_.remarks.push_back(remark_at(step_at(index).stack, text, debug_));
    }
    if (both) finding_.links.push_back({Link::Kind::kClashes, rows_[trace_.earlier], rows_[trace_.later]});
  }

  /// The last notification that came after row `since`, the waiter's last step before its wait.
  void link_to_lost_notification(const Step& wait, std::size_t since, std::size_t row) {
    for (const auto& [index, from] : rows_ | std::views::reverse) {
      const Step& step = step_at(index);
      const bool notifies = step.operation == Operation::kNotifyOne || step.operation == Operation::kNotifyAll;
      if (!notifies || from <= since || step.place.address != wait.place.address) continue;
      finding_.rows[row].note = fmt::format("misses the notification of step {}", from + 1);
      finding_.links.push_back({Link::Kind::kMisses, from, row});
      return;
    }
  }

  void add_stuck_threads() {
    finding_.headline = word(trace_.kind);
    for (const Step& step : stuck_of(trace_)) {
      const std::string action = stuck_action_of(step, names_);
      const std::size_t since = last_rows_.contains(step.thread) ? last_rows_[step.thread] : 0;
      const std::size_t row = add_row(step.thread, step.stack, action, true);
      if (step.operation == Operation::kWait) link_to_lost_notification(step, since, row);
      finding_.remarks.push_back(remark_at(step.stack, names_.thread(step.thread) + " " + action, debug_));
    }
    for (const Step& step : stuck_of(trace_)) {
      const bool on_thread = step.operation == Operation::kJoin || step.operation == Operation::kLock;
      if (on_thread && last_rows_.contains(step.other)) {
        finding_.links.push_back({Link::Kind::kWaitsFor, last_rows_[step.thread], last_rows_[step.other]});
      }
    }
  }

  void add_failure() {
    const bool assertion = trace_.kind == FaultKind::kAssertion;
    finding_.headline =
        fmt::format("{}: {}", assertion ? "assertion failed" : word(trace_.kind), one_line(text_of(trace_.message)));
    const std::string action = assertion                         ? "fails the assertion"
                               : trace_.kind == FaultKind::kLeak ? "allocated it here"
                                                                 : "fails here";
    add_row(trace_.thread, trace_.stack, action, true);
    finding_.remarks.push_back(remark_at(trace_.stack, names_.thread(trace_.thread) + " " + action, debug_));
  }

  const Trace& trace_;
  std::span<const Step> steps_;
  DebugInfo& debug_;
  Names names_;
  Finding finding_;
  std::map<std::int32_t, std::size_t> rows_;  ///< By step.
  std::map<ThreadId, std::size_t> last_rows_;
  std::map<ThreadId, std::size_t> starts_;  ///< The rows that start threads which have no row yet.
};

void add_load_buffering(const LoadBufferingRace& race, DebugInfo& debug, Finding& finding) {
  Names names(debug, {&race.read, &race.onward, &race.write});
  const auto add = [&](const Step& step, std::string_view verb, std::string_view why) {
    const std::string action = fmt::format("{} {} ({})", verb, names.place(step), word(step.order));
    const std::string thread = names.thread(step.thread);
    finding.remarks.push_back(remark_at(step.stack, fmt::format("{} {}{}", thread, action, why), debug));
    return to_text(finding.remarks.back().position);
  };
  const std::string read = add(race.read, "reads", "");
  const std::string onward = add(race.onward, "then writes", ", which AArch64 may make visible before that read");
  add(race.write, "can then write", ", and the read may see it");
  finding.notes = names.legend();
  finding.notes.push_back(fmt::format("To remove the race, make the read at {} {}, or the write at {} {}.", read,
                                      word(releases(race.read.order) ? Order::kAcqRel : Order::kAcquire), onward,
                                      word(acquires(race.onward.order) ? Order::kAcqRel : Order::kRelease)));
}

}  // namespace

Finding explain(const SearchResult& result, const std::filesystem::path& program, const Dialect& dialect,
                bool all_steps) {
  const Results& results = *result.results;
  Finding finding;
  finding.headline = result.cause;
  const bool gap_has_place =
      results.incompleteness.cause != Incompleteness::Cause::kNone && results.incompleteness.stack.depth > 0;
  if (result.verdict != Verdict::kViolation && !gap_has_place && !results.load_buffering.found) return finding;

  DebugInfo debug(program, dialect);
  if (result.verdict == Verdict::kViolation) return Narrator(results.trace, debug).tell(all_steps);
  if (gap_has_place)
    finding.remarks.push_back(remark_at(results.incompleteness.stack, "the checker met it here", debug));
  if (results.load_buffering.found) add_load_buffering(results.load_buffering, debug, finding);
  return finding;
}

}  // namespace fencepost::checker
