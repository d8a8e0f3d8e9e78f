#include "models/checker/engine/sampler.hpp"

#include <algorithm>
#include <bit>

#include "models/checker/engine/ending.hpp"

namespace fencepost::checker {
namespace {

class OrdinaryChooser final : public Chooser {
 public:
  void begin(EventId /*last_length*/) override {}
  ThreadId thread(ThreadSet ready) override { return static_cast<ThreadId>(std::countr_zero(ready)); }
  std::size_t option(std::size_t /*count*/) override { return 0; }
  void yield(ThreadId /*thread*/) override {}
};

bool is_untimed_wake(const Action& action) { return action.kind == Kind::kWake && !action.timed; }

// Whether the event is a write that could end another thread's loop.
bool is_news(const Graph& graph, const Event& event) {
  if (!event.writes || event.action.internal) return false;
  const EventId overwritten = Graph::write_at(graph.location(event.action.location), event.mo_index - 1);
  return event.value != graph.value_of(overwritten, event.action);
}

// Whether the event could belong to a loop that waits: its thread has been here before, and has learnt nothing since.
bool is_repeat(const Graph& graph, const Event& event) {
  if (!event.accesses() || event.own_previous_on_location == kNoEvent) return false;
  return event.action.internal || graph[event.own_previous_on_location].value == event.value;
}

}  // namespace

void PriorityChooser::begin(EventId last_length) {
  constexpr std::uint64_t kMostChanges = 6;
  constexpr std::uint64_t kStaleLevels = 7;
  for (std::int64_t& priority : priorities_) priority = static_cast<std::int64_t>(random_() >> 1U);
  lowest_ = 0;
  change_rarity_ = 2 + static_cast<std::uint64_t>(last_length) / (1 + random_() % kMostChanges);
  stale_rarity_ = std::uint64_t{1} << (random_() % kStaleLevels);
}

ThreadId PriorityChooser::thread(ThreadSet ready) {
  auto best = static_cast<ThreadId>(std::countr_zero(ready));
  for_each_thread(ready, [&](ThreadId thread) {
    if (priorities_[thread] > priorities_[best]) best = thread;
  });
  if (one_in(change_rarity_)) yield(best);
  return best;
}

std::size_t PriorityChooser::option(std::size_t count) { return one_in(stale_rarity_) ? random_() % count : 0; }

std::vector<RecordedStep> record(const Graph& graph, EventId count, bool (*is_kept)(const Event&)) {
  std::vector<RecordedStep> steps;
  std::vector<EventId> new_ids;
  for (EventId id = 0; id < count; ++id) {
    const Event& event = graph[id];
    new_ids.push_back(static_cast<EventId>(steps.size()));
    if (event.parked || (is_kept != nullptr && !is_kept(event))) continue;
    const EventId source = event.decision.source;
    steps.push_back(
        {event.thread,
         {source == kNoEvent ? source : new_ids[static_cast<std::size_t>(source)], event.decision.variant}});
  }
  return steps;
}

// Whether a notification has been added since the thread's latest kWait or, for a waiter that read an old value, since
// that value was written.
bool Sampler::is_notified(ThreadId thread) const {
  EventId wait = graph_.latest(thread);
  while (graph_[wait].kind() != Kind::kWait) wait = graph_[wait].previous;
  const LocationId location = graph_[wait].action.location;
  if (graph_[wait].action.on_change) {
    const Event& read = graph_[graph_[wait].previous];
    if (read.decision.source != newest_source(graph_, read.action)) wait = read.decision.source;
  }
  for (EventId id = graph_.size() - 1; id > wait; --id) {
    const Event& event = graph_[id];
    if (event.kind() == Kind::kNotify && event.action.location == location) return true;
  }
  return false;
}

bool Sampler::step(ThreadId thread, Chooser& chooser, Loops loops) {
  const Action action = stepper_.program.next(thread).action;
  decisions_.clear();
  const bool parks = stepper_.for_each_decision(
      thread, action, [&](const Decision& decision) { decisions_.push_back(decision); }, [](EventId) {});
  if (action.kind == Kind::kWake) std::ranges::reverse(decisions_);
  if (is_untimed_wake(action)) decisions_.resize(1);
  // A timed wait that was notified ordinarily returns early.
  if (action.kind == Kind::kWake && loops == Loops::kKeep && (waiting_ & only(thread)) == 0) {
    std::ranges::reverse(decisions_);
  }
  while (!decisions_.empty()) {
    const auto chosen =
        decisions_.begin() + static_cast<std::ptrdiff_t>(decisions_.size() > 1 ? chooser.option(decisions_.size()) : 0);
    if (stepper_.add(thread, action, *chosen)) {
      if (loops == Loops::kKeep) return stepper_.program.perform(graph_);
      const Performed performed = stepper_.perform();
      if (performed != Performed::kRetracted) return performed != Performed::kHalted;
    }
    decisions_.erase(chosen);
  }
  if (parks) stepper_.park(thread, action);
  return true;
}

bool Sampler::leave_asleep(ThreadSet asleep) {
  const auto thread = static_cast<ThreadId>(std::countr_zero(asleep));
  stepper_.add(thread, Action(stepper_.program.next(thread).action), {.variant = kStaysAsleep});
  return stepper_.perform() != Performed::kHalted;
}

// Keeps `waiting_` up to date with the latest event. A notify_one wakes one waiter only, or no wake-up would be lost.
void Sampler::follow_waits(Chooser& chooser) {
  const Event& event = graph_.back();
  if (event.kind() == Kind::kWait) {
    waits_on_[event.thread] = event.action.location;
    const bool wakes_by_itself = is_notified(event.thread) || chooser.option(2) != 0;
    if (!wakes_by_itself) waiting_ |= only(event.thread);
    if (event.action.timed) chooser.yield(event.thread);
  } else if (event.kind() == Kind::kWake) {
    waiting_ &= ~only(event.thread);
  } else if (event.kind() == Kind::kNotify) {
    ThreadSet waiters = 0;
    for_each_thread(waiting_, [&](ThreadId thread) {
      if (waits_on_[thread] == event.action.location) waiters |= only(thread);
    });
    waiting_ &= ~(event.action.all || waiters == 0 ? waiters : only(chooser.thread(waiters)));
  }
}

// Loops run as they would on a machine, and every round stays in the graph. A thread that seems to wait gives way.
Run Sampler::wander(Chooser& chooser) {
  constexpr int kRepeatsInATurn = 24;
  constexpr int kEventsInATurn = 1024;
  constexpr int kStepsOfAStall = 2048;
  Program& program = stepper_.program;
  std::array<int, kMaxThreads> repeats{};
  int stalled = 0;
  ThreadSet looping = 0;  // In this stall.
  for (waiting_ = 0;;) {
    ThreadSet ready = 0;
    ThreadSet asleep = 0;
    for (ThreadSet rest = graph_.spawned() & ~graph_.finished(); rest != 0; rest &= rest - 1) {
      const auto thread = static_cast<ThreadId>(std::countr_zero(rest));
      const Pending& next = program.next(thread);
      if (next.action.kind == Kind::kHalt) return Run::kHalted;
      if (!stepper_.can_step(thread, next.action)) continue;
      (is_untimed_wake(next.action) && (waiting_ & only(thread)) != 0 ? asleep : ready) |= only(thread);
      if (next.round.type == Round::kIdle) looping |= only(thread);
    }
    if (ready == 0) {
      if (asleep == 0) return Run::kEnded;
      if (!leave_asleep(asleep)) return Run::kHalted;
      continue;
    }
    if (++stalled >= kStepsOfAStall && (ready & ~looping) == 0) return wind_down(chooser, false);

    const ThreadId thread = chooser.thread(ready);
    if (!step(thread, chooser, Loops::kKeep)) return Run::kHalted;
    const Event& event = graph_.back();
    if (event.parked) continue;
    follow_waits(chooser);
    const bool news = is_news(graph_, event);
    if (news || stalled >= kStepsOfAStall) {
      stalled = 0;
      looping = 0;
    }
    repeats[thread] = news ? 0 : repeats[thread] + static_cast<int>(is_repeat(graph_, event));
    if (repeats[thread] == kRepeatsInATurn || (event.index + 1) % kEventsInATurn == 0) {
      repeats[thread] = 0;
      chooser.yield(thread);
    }
  }
}

// A thread that is asleep or spinning in a round that cannot be taken back is left there only once the execution is
// known to be stuck. Until then it is woken when it is notified, and now and then for no reason.
Run Sampler::wind_down(Chooser& chooser, bool keep_sleepers) {
  constexpr std::size_t kSpuriousWakeOptions = 16;
  constexpr int kIdleRounds = 3;
  constexpr int kMostIdleRounds = 32;  // The execution may be blocked by another thread, which no spinning changes.
  Program& program = stepper_.program;
  std::array<int, kMaxThreads> idle_rounds{};
  for (;;) {
    ThreadSet ready = 0;
    ThreadSet asleep = 0;
    ThreadSet spinning = 0;
    for (ThreadSet rest = graph_.spawned() & ~graph_.finished(); rest != 0; rest &= rest - 1) {
      const auto thread = static_cast<ThreadId>(std::countr_zero(rest));
      const Pending& next = program.next(thread);
      if (next.action.kind == Kind::kHalt) return Run::kHalted;
      const bool left_alone = keep_sleepers || idle_rounds[thread] >= kMostIdleRounds;
      const bool ended_round = next.round.type != Round::kNone && graph_.parked_at(thread) == kNoEvent;
      if (!stepper_.can_step(thread, next.action) || (left_alone && ended_round)) continue;
      if (is_untimed_wake(next.action) && !is_notified(thread)) {
        asleep |= only(thread);
      } else {
        (ended_round && idle_rounds[thread] >= kIdleRounds ? spinning : ready) |= only(thread);
      }
    }
    if (ready == 0 && spinning != 0 && classify(graph_, program).type == Ending::kBlocked) ready = spinning;
    if (ready == 0) {
      if (asleep == 0) return Run::kEnded;
      if (!leave_asleep(asleep)) return Run::kHalted;
      continue;
    }
    if (asleep != 0 && chooser.option(kSpuriousWakeOptions) == kSpuriousWakeOptions - 1) ready |= asleep;
    const ThreadId thread = chooser.thread(ready);
    if (program.next(thread).round.type != Round::kNone) {
      ++idle_rounds[thread];
      chooser.yield(thread);
    }
    if (!step(thread, chooser, Loops::kTakeBack)) return Run::kHalted;
    const Event& last = graph_.back();
    if (last.writes && !last.action.internal && last.value != graph_.value_of(last.decision.source, last.action)) {
      idle_rounds.fill(0);
    }
  }
}

Run Sampler::sample(Chooser& chooser) {
  chooser.begin(graph_.size());
  graph_.truncate(0);
  return stepper_.program.replay(graph_, 0) ? wander(chooser) : Run::kHalted;
}

Run Sampler::replay(std::span<const RecordedStep> steps) {
  graph_.truncate(0);
  if (!stepper_.program.replay(graph_, 0)) return Run::kHalted;
  for (const auto& [thread, decision] : steps) {
    if (thread >= kMaxThreads || (graph_.spawned() & ~graph_.finished() & only(thread)) == 0) return Run::kAbandoned;
    const Action action = stepper_.program.next(thread).action;
    if (action.kind == Kind::kHalt) return Run::kHalted;
    if (!stepper_.can_step(thread, action)) return Run::kAbandoned;
    bool offered = false;
    stepper_.for_each_decision(
        thread, action,
        [&, wanted = decision](const Decision& option) {
          offered |= option.source == wanted.source && option.variant == wanted.variant;
        },
        [](EventId) {});
    if (!offered || !stepper_.add(thread, action, decision)) return Run::kAbandoned;
    if (!stepper_.program.perform(graph_)) return Run::kHalted;
  }
  OrdinaryChooser chooser;
  // A round may be seen to be needless now although it was not when recorded. It then needs another.
  constexpr int kMostExtraRounds = 4;
  Program& program = stepper_.program;
  for (int round = 0;; ++round) {
    const Run run = wind_down(chooser, true);
    if (run != Run::kEnded || round == kMostExtraRounds || classify(graph_, program).type != Ending::kBlocked)
      return run;
    for (ThreadSet rest = graph_.spawned() & ~graph_.finished(); rest != 0; rest &= rest - 1) {
      const auto thread = static_cast<ThreadId>(std::countr_zero(rest));
      const Pending& next = program.next(thread);
      const bool spins = next.round.type != Round::kNone && sleeps_in(graph_, thread, next) == kNoEvent;
      if (spins && stepper_.can_step(thread, next.action) && !step(thread, chooser, Loops::kTakeBack))
        return Run::kHalted;
    }
  }
}

}  // namespace fencepost::checker
