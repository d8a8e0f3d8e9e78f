#include "models/checker/report/relevance.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kShortTrace = 24;  // Up to here, every step of the user's is shown.
constexpr std::size_t kLongTrace = 48;   // Beyond this, the oldest go.

using Marks = std::vector<bool>;

void mark(Marks& marks, std::int32_t step) {
  if (step >= 0 && static_cast<std::size_t>(step) < marks.size()) marks[static_cast<std::size_t>(step)] = true;
}

std::size_t count_marks(const Marks& marks) { return static_cast<std::size_t>(std::ranges::count(marks, true)); }

/// The steps that lead to the fault through program order and reads-from, and the writes that those missed.
Marks causes_of_fault(const Trace& trace) {
  const std::span<const Step> steps = steps_of(trace);
  Marks causes(steps.size(), !stuck_of(trace).empty());
  mark(causes, trace.earlier);
  mark(causes, trace.later);
  ThreadSet threads = only(trace.thread);
  for (std::size_t index = steps.size(); index-- > 0;) {
    const Step& step = steps[index];
    const bool starts_one = step.operation == Operation::kSpawn && (threads & only(step.other)) != 0;
    if (!causes[index] && !starts_one && (threads & only(step.thread)) == 0) continue;
    causes[index] = true;
    threads |= only(step.thread);
    if (step.operation == Operation::kJoin) threads |= only(step.other);
    mark(causes, step.source);
    mark(causes, step.missed);
  }
  return causes;
}

/// Steps on a place that one thread keeps to itself, or that none writes once there are several threads, say nothing
/// about the order of threads. Nor do those that come before the first thread is started.
Marks communicating_steps(const Trace& trace) {
  const std::span<const Step> all = steps_of(trace);
  const auto first_spawn = std::ranges::find(all, Operation::kSpawn, &Step::operation);
  const std::span<const Step> concurrent(first_spawn == all.end() || trace.omitted > 0 ? all.begin() : first_spawn,
                                         all.end());
  struct Use {
    ThreadSet threads = 0;
    bool written = false;
  };
  std::map<std::uint64_t, Use> uses;
  for (const std::span<const Step> steps : {concurrent, stuck_of(trace)}) {
    for (const Step& step : steps) {
      Use& use = uses[step.place.address];
      use.threads |= only(step.thread);
      use.written = use.written || (step.operation != Operation::kLoad && step.operation != Operation::kPlainRead);
    }
  }
  Marks marks(all.size() - concurrent.size());
  for (const Step& step : concurrent) {
    const Use& use = uses[step.place.address];
    marks.push_back(step.place.storage == Place::Storage::kNone || (use.written && std::popcount(use.threads) > 1));
  }
  return marks;
}

bool is_users_step(const Step& step, bool communicates, DebugInfo& debug, Names& names) {
  if (step.operation == Operation::kFinish) return false;
  if (step.operation == Operation::kSpawn) return true;
  const Frames frames = debug.frames(step.stack);
  const std::size_t user = first_user_frame(frames);
  if (user == frames.size() || names.is_internal(step)) return false;
  return communicates || !is_access(step.operation) || !calls_library(frames, user);
}

void drop_repeated_loads(std::span<const Step> steps, Marks& shown) {
  for (std::size_t index = 1; index < steps.size(); ++index) {
    const Step& step = steps[index];
    const Step& before = steps[index - 1];
    if (step.operation == Operation::kLoad && before.operation == step.operation && before.thread == step.thread &&
        before.place.address == step.place.address && before.source == step.source && before.order == step.order) {
      shown[index] = false;
    }
  }
}

/// A thread that is stuck in a wait gets a last row for it. Its start would be listed before notifications that it
/// missed, since the trace does not order the two, so it goes, with an unlock that no other thread takes up.
void drop_last_waits(const Trace& trace, Marks& shown) {
  const std::span<const Step> steps = steps_of(trace);
  for (const Step& stuck : stuck_of(trace)) {
    Marks without = shown;
    for (std::size_t index = steps.size(); stuck.operation == Operation::kWait && index-- > 0;) {
      const Step& step = steps[index];
      if (step.thread != stuck.thread) continue;
      without[index] = false;
      if (step.operation == Operation::kWait) shown = without;
      const bool taken_up = std::ranges::count(steps, static_cast<std::int32_t>(index), &Step::source) > 0;
      if (step.operation != Operation::kUnlock || taken_up) break;
    }
  }
}

void keep_only(Marks& shown, const Marks& wanted) {
  if (count_marks(shown) <= kShortTrace) return;
  for (std::size_t index = 0; index < shown.size(); ++index) shown[index] = shown[index] && wanted[index];
}

}  // namespace

std::span<const Step> steps_of(const Trace& trace) {
  return {trace.steps.data(), std::min<std::size_t>(trace.step_count, trace.steps.size())};
}

std::span<const Step> stuck_of(const Trace& trace) {
  return {trace.stuck.data(), std::min<std::size_t>(trace.stuck_count, trace.stuck.size())};
}

Selection select_steps(const Trace& trace, DebugInfo& debug, Names& names) {
  const std::span<const Step> steps = steps_of(trace);
  const Marks communicating = communicating_steps(trace);
  Marks users;
  for (const Step& step : steps) users.push_back(is_users_step(step, communicating[users.size()], debug, names));

  drop_repeated_loads(steps, users);
  drop_last_waits(trace, users);

  Marks chosen = users;
  keep_only(chosen, communicating);
  keep_only(chosen, causes_of_fault(trace));
  for (std::size_t index = 0, left = count_marks(chosen); index < steps.size() && left > kLongTrace; ++index) {
    if (!chosen[index] || steps[index].missed >= 0) continue;
    chosen[index] = false;
    --left;
  }
  mark(chosen, trace.earlier);
  mark(chosen, trace.later);

  // Whatever a chosen step saw or missed is shown with it, whoever's code that is.
  Selection selection{chosen, 0};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!chosen[index] || !is_access(steps[index].operation)) continue;
    mark(selection.shown, steps[index].source);
    mark(selection.shown, steps[index].missed);
  }
  for (std::size_t index = 0; index < steps.size(); ++index) selection.cut += users[index] && !selection.shown[index];
  return selection;
}

}  // namespace fencepost::checker
