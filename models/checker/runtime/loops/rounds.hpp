// Recognises, with no annotation, the rounds of a loop that the search can do without.
//
// A round is idle if the thread is back at the same instruction with the same registers, stack and memory, and did
// nothing that another thread could tell from doing nothing: reads, updates that keep the value, stores that repeat
// its last, and balanced lock pairs. Taking such a round out of an execution leaves an execution.
//
// A round of a retry loop is superseded if the thread would be in the same state had its first load seen the later
// value. That is found out by running it again from that load.
//
// Either argument is about atomic events. The plain accesses of a round could still race, or be seen; they are
// assumed not to, and `Lessons` checks the assumption.
#pragma once

#include "models/checker/runtime/execution/native_program.hpp"

namespace fencepost::checker {

class Rounds {
 public:
  static bool can_be_in_round(const Action& action) {
    return action.kind <= Kind::kFence || action.kind == Kind::kWait || action.kind == Kind::kWake;
  }

  /// Where a thread's stretch starts after an event, if it started at `start` before.
  static int start_after(const Graph& graph, const Event& event, int start) {
    if (!can_be_in_round(event.action)) return event.index + 1;
    if (!event.writes) return start;
    if (event.action.internal) return event.action.op == Op::kAdd && event.action.size == 8 ? event.index + 1 : start;
    if (event.action.kind == Kind::kUpdate) {
      return event.value == graph.value_of(event.decision.source, event.action) ? start : event.index + 1;
    }
    const EventId last = own_last_write(graph, event);
    return last == kNoEvent || graph[last].value == event.value ? start : std::max(start, graph[last].index + 1);
  }

  /// No round that ends with the thread's last event before `end`, or later, starts before this index.
  static int earliest_start(const Graph& graph, ThreadId thread, EventId end);

  /// The index of the thread's last event before `index` that was at the site where it is now, or -1.
  static int earlier_visit(const Thread& thread, int index);

  /// The index from which `find` needs checkpoints, or -1 if it can find nothing.
  static int first_needed(const Thread& thread, int earlier);

  /// Ends the stretch if the thread has just released a lock on data that it changed and that others may look at.
  static void check_unlock(Thread& thread);

  /// The round that the suspended thread has just ended. `earlier` is its `earlier_visit`.
  static Round find(Thread& thread, int earlier);

 private:
  static EventId own_last_write(const Graph& graph, const Event& event) {
    constexpr int kFurthest = 8;
    EventId id = event.own_previous_on_location;
    for (int i = 0; id != kNoEvent && !graph[id].writes; ++i)
      id = i < kFurthest ? graph[id].own_previous_on_location : kNoEvent;
    return id;
  }

  static Round idle_round(Thread& thread, int start);
  static Round superseded_round(Thread& thread, int load);
  static bool arrives_sooner(Thread& thread, int load, int later_read);
};

}  // namespace fencepost::checker
