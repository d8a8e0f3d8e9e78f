#include "models/checker/runtime/loops/rounds.hpp"

#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {

int last_window_start(const Graph& graph, ThreadId thread, EventId end) {
  const std::vector<EventId>& events = graph.events_of(thread);
  auto count = static_cast<int>(events.size());
  while (count > 0 && events[static_cast<std::size_t>(count - 1)] >= end) --count;
  int start = 0;
  for (int index = count - 1; index >= start; --index) {
    start = window_start_after(graph, graph[events[static_cast<std::size_t>(index)]], start);
  }
  return start;
}

int visits_since(const Thread& thread, int index, Address site, Kind kind) {
  int visits = 0;
  for (; index < thread.performed(); ++index) {
    visits += static_cast<int>(thread.sites[static_cast<std::size_t>(index)] == site &&
                               event_of(thread, index).kind() == kind);
  }
  return visits;
}

int earlier_visit(const Thread& thread, int index) {
  const Graph& graph = runtime.scheduler.graph();
  const Action& action = runtime.scheduler.pending_action(thread);
  const Address site = thread.site();
  // An access is looked for among those to its location, so that scanning an array takes linear time.
  const auto before = [&](EventId id) {
    return action.accesses() ? graph[id].own_previous_on_location : graph[id].previous;
  };
  EventId id = graph.latest(thread.id());
  if (action.accesses()) {
    id = action.location < graph.location_count() ? graph.location(action.location).latest_of[thread.id()] : kNoEvent;
  }
  for (; id != kNoEvent && graph[id].index >= thread.window.start; id = before(id)) {
    const Event& event = graph[id];
    if (event.index >= index || thread.sites[static_cast<std::size_t>(event.index)] != site) continue;
    if (event.action.kind == action.kind && event.action.location == action.location) return event.index;
  }
  return -1;
}

RoundStarts possible_round_starts(const Thread& thread) {
  const int earlier = earlier_visit(thread, thread.performed());
  return {earlier, opening_load(thread, earlier)};
}

namespace {

Round droppable_round(Thread& thread, const RoundStarts& starts) {
  if (thread.sleeps_at_once) return needless_wake(thread);
  LoopWindow& window = thread.window;
  if (!window.watched) return {};
  // A loop may come by any number of times before it is back in a state, as when an inner loop counts. The fingerprint
  // finds those visits, but does not cover memory, so a few are tried.
  constexpr int kMostTries = 8;
  const std::uint64_t fingerprint = starts.idle >= window.oldest() ? state_fingerprint(thread) : 0;
  for (int start = starts.idle, tries = 0; start >= window.oldest() && tries < kMostTries; --start) {
    if (window.snapshot(start).fingerprint != fingerprint) continue;
    const Round round = is_back_at(thread, start) ? idle_round(thread, start) : Round{};
    if (round.type != Round::kNone) return round;
    ++tries;
  }
  if (starts.idle >= window.oldest() && thread.counts.clock_readings != 0 &&
      repeats_but_for_the_time(thread, starts.idle))
    return idle_round(thread, starts.idle);
  return starts.superseded >= window.oldest() ? superseded_round(thread, starts.superseded) : Round{};
}

}  // namespace

Round find_round(Thread& thread, const RoundStarts& starts) {
  const Round round = droppable_round(thread, starts);
  if (round.type != Round::kNone) runtime.options.reuses.note_dropped_round(thread, round.length);
  return round;
}

}  // namespace fencepost::checker
