// A wait may always return by itself, so the search never needs a notification to go on. Notifications are consulted
// only here, to tell whether the threads that were left asleep could really sleep for ever.
#include "models/checker/engine/ending.hpp"

#include <algorithm>
#include <vector>

#include "models/checker/engine/memory_model.hpp"

namespace fencepost::checker {
namespace {

// A waiter, from its kWait to its kWake. It can take one notify_one in between.
struct Interval {
  EventId wait;
  EventId wake;
  EventId taken = kNoEvent;
};

class Classifier {
 public:
  Classifier(const Graph& graph, Program& program)
      : graph_(graph), program_(program), unfinished_(graph.spawned() & ~graph.finished()) {}

  Ending classify() {
    Ending ending{Ending::kDeadlock};
    std::vector<EventId> sleepers;
    for (ThreadSet rest = unfinished_; rest != 0; rest &= rest - 1) {
      const auto thread = static_cast<ThreadId>(__builtin_ctzll(rest));
      const Pending& pending = program_.next(thread);
      const Round round = last_round(graph_, thread, pending);
      if (pending.action.kind == Kind::kCut || round.type == Round::kSuperseded) return {Ending::kBlocked};
      if (const EventId wait = sleeps_in(graph_, thread, pending); wait != kNoEvent) {
        if (is_notified_with_all(wait)) return {Ending::kBlocked};
        sleepers.push_back(wait);
      } else if (round.type == Round::kIdle) {
        if (!would_repeat(thread, round)) return {Ending::kBlocked};
        if (!round.blocking) ending.type = Ending::kLivelock;
      }
    }
    for (const EventId wait : sleepers) {
      const LocationId location = graph_[wait].action.location;
      if (const int spare = spare_notifications(location, sleepers); spare > 0)
        return {Ending::kBlocked, spare, location};
    }
    // The end of the process is no fault of the threads that it leaves waiting.
    for_each_thread(graph_.finished(), [&](ThreadId thread) {
      if (graph_.context(thread).action.all) ending.type = Ending::kComplete;
    });
    return ending;
  }

 private:
  // Whether the round would go just the same if it were run now, with nothing spurious.
  [[nodiscard]] bool would_repeat(ThreadId thread, const Round& round) const {
    EventId id = graph_.latest(thread);
    for (int i = 0; i < round.length; ++i, id = graph_[id].previous) {
      const Event& event = graph_[id];
      if (event.decision.variant != 0) return false;
      if (!event.reads()) continue;
      const std::vector<EventId>& writes = graph_.location(event.action.location).writes;
      if (event.action.internal && event.writes) {
        const auto changes_nothing = [&](EventId write) { return is_in_idle_round(graph_, program_, graph_[write]); };
        if (!std::all_of(writes.begin() + graph_.mo_index_reached(event), writes.end(), changes_nothing)) return false;
      } else {
        const Value newest = graph_.value_of(newest_source(graph_, event.action), event.action);
        if (event.action.part_of(newest) != graph_.value_read(event)) return false;
      }
    }
    return true;
  }

  // Whether the access is of an older value than one that the notifier knows of.
  [[nodiscard]] bool is_behind(const Event& access, const Event& notify) const {
    return graph_.mo_index_reached(access) < oldest_visible(graph_, access.action, notify.happens_before);
  }

  // Whether the notification cannot have come before the wait began.
  [[nodiscard]] bool reaches(const Event& notify, const Event& wait) const {
    if (notify.kind() != Kind::kNotify || notify.action.location != wait.action.location) return false;
    if (notify.action.shared != wait.action.shared) return false;
    return wait.in(notify.happens_before) || (wait.action.on_change && is_behind(graph_[wait.previous], notify));
  }

  [[nodiscard]] bool is_notified_with_all(EventId wait) const {
    for (EventId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].action.all && reaches(graph_[id], graph_[wait])) return true;
    }
    return false;
  }

  // Whether a wait was over before the notification, or began after it.
  [[nodiscard]] bool misses(const Interval& interval, const Event& notify) const {
    const Event& wait = graph_[interval.wait];
    const Event& wake = graph_[interval.wake];
    if (wake.in(notify.porf) || notify.action.shared != wait.action.shared) return true;
    if (!wait.action.on_change) return notify.in(wait.porf);
    if (notify.in(wait.happens_before)) return true;
    // A thread that it had woken could not go on to an older value than one that the notifier knows of.
    const Location& word = graph_.location(graph_[wait.previous].action.location);
    for (EventId id = word.latest; id > interval.wake; id = graph_[id].previous_on_location) {
      if (wake.in(graph_[id].happens_before) && is_behind(graph_[id], notify)) return true;
    }
    return false;
  }

  // Gives a notification to a waiter that can take it, moving others along if need be.
  bool give(EventId notify, std::vector<Interval>& intervals, std::vector<bool>& tried) const {
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      Interval& interval = intervals[i];
      if (tried[i] || misses(interval, graph_[notify])) continue;
      tried[i] = true;
      if (interval.taken != kNoEvent && !give(interval.taken, intervals, tried)) continue;
      interval.taken = notify;
      return true;
    }
    return false;
  }

  // How many notify_one calls must wake one of the sleepers, because no other waiter is left to take them.
  [[nodiscard]] int spare_notifications(LocationId location, const std::vector<EventId>& sleepers) const {
    std::vector<Interval> intervals;
    for (EventId id = 0; id < graph_.size(); ++id) {
      const Event& wake = graph_[id];
      if (wake.kind() != Kind::kWake || wake.action.location != location) continue;
      EventId wait = wake.previous;
      while (graph_[wait].kind() != Kind::kWait) wait = graph_[wait].previous;
      const bool was_woken = wake.decision.variant == (wake.action.timed ? kWokenEarly : kWoken);
      if (!was_woken && !graph_[wait].action.may_take_notify) continue;
      if (std::ranges::find(sleepers, wait) == sleepers.end()) intervals.push_back({wait, id});
    }
    int spare = 0;
    for (EventId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].kind() != Kind::kNotify || graph_[id].action.location != location) continue;
      if (std::ranges::none_of(sleepers, [&](EventId wait) { return reaches(graph_[id], graph_[wait]); })) continue;
      std::vector<bool> tried(intervals.size());
      if (!give(id, intervals, tried)) ++spare;
    }
    return spare;
  }

  const Graph& graph_;
  Program& program_;
  ThreadSet unfinished_;
};

}  // namespace

Round last_round(const Graph& graph, ThreadId thread, const Pending& pending) {
  const EventId park = graph.parked_at(thread);
  if (park == kNoEvent) return pending.round;
  Round round = graph[park].decision.round;
  if (round.length > 0) --round.length;
  return round;
}

bool is_in_idle_round(const Graph& graph, Program& program, const Event& event) {
  if ((graph.finished() & only(event.thread)) != 0) return false;
  const Round round = last_round(graph, event.thread, program.next(event.thread));
  return round.type == Round::kIdle && event.index + round.length > graph.context(event.thread).index;
}

EventId sleeps_in(const Graph& graph, ThreadId thread, const Pending& pending) {
  const bool asleep = pending.action.kind == Kind::kSleep;
  const int length = asleep ? kMaxEventsPerThread : last_round(graph, thread, pending).length;
  EventId id = graph.latest(thread);
  for (int i = 0; i < length; ++i, id = graph[id].previous) {
    if (graph[id].kind() == Kind::kWait && !graph[id].action.timed) return id;
  }
  return kNoEvent;
}

Ending classify(const Graph& graph, Program& program) {
  if (graph.spawned() == graph.finished()) return {Ending::kComplete};
  return Classifier(graph, program).classify();
}

}  // namespace fencepost::checker
