// Recognises, with no annotation, the rounds of a loop that the search can do without. There are two kinds, idle and
// superseded, and each has a file that gives its soundness condition.
//
// Either argument is about atomic events. The plain accesses of a round could still race, or be seen. They are assumed
// not to, and SearchAssumptions checks that: see dropped_accesses.cpp.
#pragma once

#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

inline bool can_be_in_round(const Action& action) {
  return action.kind <= Kind::kFence || action.kind == Kind::kWait || action.kind == Kind::kWake;
}

inline const Event& event_of(const Thread& thread, int index) {
  const Graph& graph = runtime.scheduler.graph();
  return graph[graph.events_of(thread.id())[static_cast<std::size_t>(index)]];
}

/// The thread's latest write to the same location, if it is among its last few accesses there.
inline EventId own_last_write(const Graph& graph, const Event& event) {
  constexpr int kFurthest = 8;
  EventId id = event.own_previous_on_location;
  for (int i = 0; id != kNoEvent && !graph[id].writes; ++i)
    id = i < kFurthest ? graph[id].own_previous_on_location : kNoEvent;
  return id;
}

/// Where a thread's loop window starts after an event, if it started at `start` before. An event that changes what
/// others can read is in no round. Lock operations may still cancel out.
inline int window_start_after(const Graph& graph, const Event& event, int start) {
  if (!can_be_in_round(event.action) || event.action.op == Op::kTakeTurn) return event.index + 1;
  if (!event.writes || event.action.internal) return start;
  if (event.action.kind == Kind::kUpdate) {
    return event.value == graph.value_of(event.decision.source, event.action) ? start : event.index + 1;
  }
  const EventId last = own_last_write(graph, event);
  return last == kNoEvent || graph[last].value == event.value ? start : std::max(start, graph[last].index + 1);
}

/// No round that ends with the thread's last event before `end`, or later, starts before this index.
int last_window_start(const Graph& graph, ThreadId thread, EventId end);

/// How many of the thread's events from this index on were of this kind and at this site. One call, such as a wait, may
/// make events of several kinds.
int visits_since(const Thread& thread, int index, Address site, Kind kind);

/// The index of the thread's last event before `index`, in its window, that was like its pending action. Or -1.
int earlier_visit(const Thread& thread, int index);

/// Where a round could have begun, if a suspended thread has just ended one. Each is an index, or -1.
struct RoundStarts {
  int idle;
  int superseded;

  [[nodiscard]] int first() const {
    return idle < 0 || superseded < 0 ? std::max(idle, superseded) : std::min(idle, superseded);
  }
};
RoundStarts possible_round_starts(const Thread& thread);

Round find_round(Thread& thread, const RoundStarts& starts);

// In idle_rounds.cpp.
/// Whether the thread and the memory that it has written are as they were before the event `start`.
bool is_back_at(Thread& thread, int start);
/// For a thread that is: the round from there on, if it is idle.
Round idle_round(Thread& thread, int start);
/// Whether the event is in a round that was idle, and was kept only for the sake of another thread.
bool is_in_kept_round(const Graph& graph, const Event& event);
/// For a thread whose pending kWake could only lead it back to its wait.
Round needless_wake(const Thread& thread);

// In timed_rounds.cpp.
/// As `is_back_at`, where the state may hold a later reading of a clock.
bool repeats_but_for_the_time(Thread& thread, int start);

// In superseded_rounds.cpp.
/// The load that a retry loop began with, or -1. `earlier` is the thread's `earlier_visit`.
int opening_load(const Thread& thread, int earlier);
Round superseded_round(Thread& thread, int load);

// In dropped_accesses.cpp.
/// Whether the accesses of the round from `start` on may be left out. If so, leaves the evidence that could refute it.
bool may_drop_accesses(Thread& thread, int start, bool retractable);
/// Whether the thread has just released a lock on data that it changed, and that others are known to look at.
bool unlock_shows_changes(Thread& thread);

}  // namespace fencepost::checker
