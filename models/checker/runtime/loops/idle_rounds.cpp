// A round is idle if the thread is back in the same state, with the same memory, and did nothing that another thread
// could tell from doing nothing. Its events are reads, updates that keep the value, stores that repeat its last, and
// balanced lock pairs:
//
//   for (;;) {
//     std::lock_guard guard(mutex);
//     if (done) break;
//   }
//
// Soundness: taking such a round out of an execution leaves an execution with the same faults, which the search visits.
// That fails if another thread's step depends on the round after all. A notify_one may have been spent on it, a
// try_lock may have failed on it, or a write may have come between its store and the one before. The search collects
// evidence of each, and then keeps as many rounds as were needed. The oracle is the enumerator in
// models/oracles/checker, which unrolls loops.
#include <algorithm>
#include <map>

#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"
#include "models/checker/runtime/marks/decisions.hpp"

namespace fencepost::checker {
namespace {

int rounds_to_keep(LocationId location) {
  return runtime.options.assumptions->rounds_to_keep(runtime.state.locations.address(location));
}

// A waiter that wakes and waits again can use up a notify_one that another needed. Returns whether the thread has yet
// to do that as often as there were notifications to spare.
bool must_keep_wake(const Thread& thread, LocationId location, int pending_wakes) {
  const int kept = rounds_to_keep(location);
  int wakes = pending_wakes;
  for (int index = thread.window.start; index < thread.performed() && kept > 0; ++index) {
    const Event& event = event_of(thread, index);
    wakes += static_cast<int>(event.kind() == Kind::kWake && event.action.location == location);
  }
  return kept > 0 && wakes <= kept;
}

// Holding a lock for a moment can make another thread's try_lock fail. Returns whether the thread has yet to do that as
// often as attempts were seen to fail.
bool must_keep_lock(const Thread& thread, const Event& event) {
  const int kept = rounds_to_keep(event.action.location);
  const Address site = thread.sites[static_cast<std::size_t>(event.index)];
  return kept > 0 && visits_since(thread, thread.window.start, site, event.kind()) <= kept;
}

// Whether the round leaves each lock's word as it found it, and takes each before it gives it back. To unlock and lock
// again lets others in.
bool locks_are_balanced(const Thread& thread, int start) {
  const Graph& graph = runtime.scheduler.graph();
  static std::vector<std::pair<LocationId, Value>> held;  // What the round has added to each word so far, if anything.
  held.clear();
  for (int index = start; index < thread.performed(); ++index) {
    const Event& event = event_of(thread, index);
    if (!event.writes || !event.action.internal) continue;
    auto lock = std::ranges::find(held, event.action.location, &std::pair<LocationId, Value>::first);
    if (lock == held.end() && !acquires(event.order)) return false;
    if (lock == held.end()) lock = held.emplace(lock, event.action.location, 0);
    const EventId before = Graph::write_at(graph.location(event.action.location), event.mo_index - 1);
    lock->second += event.value - graph.value_of(before, event.action);
    if ((lock->second & event.action.bits()) == 0) held.erase(lock);
  }
  return held.empty();
}

// The stack was compared with the snapshot's. This is the rest.
bool memory_is_unchanged(const Thread& thread, const ThreadSnapshot& snapshot) {
  const std::span<const LoggedAccess> accesses = thread.window.accesses_since(snapshot);
  const Range stack = layout::stack(thread.id());
  return std::ranges::none_of(accesses, [&](const LoggedAccess& access) {
    return !stack.contains(access.address) && changed_memory(accesses, access) && !is_dead(thread, access);
  });
}

bool marks_are_unchanged(const Thread& thread, const ThreadSnapshot& snapshot) {
  std::map<Slice, int> balance;
  for (const MarkChange& change : std::span(thread.window.mark_changes).subspan(snapshot.mark_changes))
    balance[change.slice] += change.added ? 1 : -1;
  return std::ranges::all_of(balance, [](const auto& each) { return each.second == 0; });
}

// Whether a store leaves readers nothing that they could not have from the write before it: that is the thread's own,
// has the same value, and synchronises with them no more than this does.
bool repeats_last_write(const Graph& graph, const Event& store) {
  const EventId last = own_last_write(graph, store);
  return last != kNoEvent && graph[last].mo_index + 1 == store.mo_index && graph[last].value == store.value &&
         graph[last].released.within(store.released, graph.width()) &&
         (graph[last].order != Order::kSeqCst || store.order == Order::kSeqCst);
}

// A lone store that opens the round is about to be repeated. Any other must itself be a repeat.
bool may_drop_store(Thread& thread, const Event& store, bool opens_alone) {
  if (!opens_alone && !repeats_last_write(runtime.scheduler.graph(), store)) return false;
  if (!runtime.state.threads.are_concurrent()) return true;
  SearchAssumptions& assumptions = *runtime.options.assumptions;
  const Address address = runtime.state.locations.address(store.action);
  if (assumptions.is_suspect(address)) {
    thread.stalling += kSpuriousStep;
    return false;
  }
  assumptions.note(address, kStoredInRound);
  return true;
}

// A thread is a function of what it has read, so this stands for its first `count` events in any execution.
std::vector<Value> history_of(const Thread& thread, int count) {
  std::vector<Value> history{thread.id()};
  for (int index = 0; index < count; ++index) {
    const Event& event = event_of(thread, index);
    history.insert(history.end(),
                   {event.reads() ? runtime.scheduler.graph().value_read(event) : 0, event.decision.variant});
  }
  return history;
}

// Where each began, by its thread's history up to its end.
std::map<std::vector<Value>, int> kept_rounds;

}  // namespace

bool is_in_kept_round(const Graph& graph, const Event& event) {
  const Thread& thread = runtime.state.threads[event.thread];
  for (int end = event.index + 1; !kept_rounds.empty() && end <= std::ssize(graph.events_of(event.thread)); ++end) {
    const auto round = kept_rounds.find(history_of(thread, end));
    if (round != kept_rounds.end() && round->second <= event.index) return true;
  }
  return false;
}

Round needless_wake(const Thread& thread) {
  const bool is_kept = must_keep_wake(thread, runtime.scheduler.pending_action(thread).location, 1);
  return is_kept ? Round{} : Round{.type = Round::kIdle, .length = 2};
}

bool is_back_at(Thread& thread, int start) {
  const ThreadSnapshot& snapshot = thread.window.snapshot(start);
  return is_in_state(thread, snapshot) && memory_is_unchanged(thread, snapshot) &&
         marks_are_unchanged(thread, snapshot);
}

Round idle_round(Thread& thread, int start) {
  const ThreadSnapshot& snapshot = thread.window.snapshot(start);
  const RoundCounts& before = snapshot.activity.counts;
  const int readings = thread.counts.clock_readings - before.clock_readings;
  // In the fixed course time passes at its own pace, so the next round could differ.
  if (readings != 0 && runtime.options.environment.role == Environment::Role::kFixed) return {};
  if (thread.counts.live_blocks != before.live_blocks || !locks_are_balanced(thread, start)) return {};

  Round round{.type = Round::kIdle,
              .retractable = event_of(thread, thread.performed() - 1).reads() &&
                             thread.counts.heap_calls == before.heap_calls && readings == 0 &&
                             thread.window.mark_changes.size() == snapshot.mark_changes,
              .blocking = thread.counts.library_waits != before.library_waits,
              .length = static_cast<std::uint16_t>(thread.performed() - start)};
  int writes = 0;
  for (int index = start; index < thread.performed(); ++index)
    writes += static_cast<int>(event_of(thread, index).writes);
  for (int index = start; index < thread.performed(); ++index) {
    const Event& event = event_of(thread, index);
    const bool locks = event.writes && event.action.internal;
    // To leave out a branch on the time only lifts a condition. But its variant must tell whether the loop can end.
    if (event.kind() == Kind::kWake && event.action.internal &&
        reading_that_ends(event.action) <= before.clock_readings)
      return {};
    if (event.kind() == Kind::kWait && must_keep_wake(thread, event.action.location, 0)) return {};
    if (locks && must_keep_lock(thread, event)) {
      kept_rounds[history_of(thread, thread.performed())] = start;
      return {};
    }
    if (locks || event.kind() > Kind::kFence) round.retractable = false;
    if (event.kind() == Kind::kStore && !locks && !may_drop_store(thread, event, index == start && writes == 1))
      return {};
  }
  return may_drop_accesses(thread, start, round.retractable) ? round : Round{};
}

}  // namespace fencepost::checker
