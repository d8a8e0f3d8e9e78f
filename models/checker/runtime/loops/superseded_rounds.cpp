// A round of a retry loop is superseded if the thread would be in the same state had its first load seen the later
// value:
//
//   int seen = total.load();                                // reads 0
//   while (!total.compare_exchange_weak(seen, seen + 1)) {  // fails, and reads 1
//   }
//
// Soundness: the thread has only read since that load, so coherence lets the load read the later write instead. If it
// is no stronger than the later read, that adds no order. The search visits that execution, and from here on the two
// are the same. Whether the states are the same is found out by running the thread again from the load. The oracle is
// the enumerator in models/oracles/checker.
#include <algorithm>

#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {
namespace {

// Gives a rewound thread the values of the events from `index` up to `end`. Returns whether it asked for just those.
bool run_on_later_values(Thread& thread, int index, int end) {
  runtime.options.what_if = true;
  for (; index < end && !runtime.halts.halted(); ++index) {
    const Event& event = event_of(thread, index);
    const Action& action = runtime.scheduler.pending_action(thread);
    const bool same_place = action.location == event.action.location && action.bytes() == event.action.bytes();
    const bool fits = event.reads() ? action.kind == Kind::kLoad && same_place : action.kind == Kind::kFence;
    if (!fits || !is_no_stronger(action.order, event.order)) break;
    if (event.reads()) thread.result.value = runtime.scheduler.graph().value_read(event);
    runtime.scheduler.run(thread);
  }
  runtime.options.what_if = false;
  const bool arrived = index == end && !runtime.halts.halted();
  runtime.halts.begin_run();
  return arrived;
}

// `written` are the real round's writes, each with the value that it left as its `old`.
bool leaves_the_same_memory(const Thread& thread, std::span<const LoggedAccess> shortcut,
                            std::span<const LoggedAccess> written) {
  const Range stack = layout::stack(thread.id());
  const auto holds = [&](const LoggedAccess& access) {
    return stack.contains(access.address) || read_memory(access.address, access.size) == access.old;
  };
  const auto is_accounted_for = [&](const LoggedAccess& access) {
    return stack.contains(access.address) || !changed_memory(shortcut, access) ||
           std::ranges::any_of(written, [&](const LoggedAccess& own) { return own.covers(access); });
  };
  return std::ranges::all_of(written, holds) && std::ranges::all_of(shortcut, is_accounted_for);
}

// Runs the thread again from `load`, giving it the values of the events from `later_read` on, and compares where that
// takes it with where it is. It is then put back.
bool arrives_sooner(Thread& thread, int load, int later_read) {
  static ThreadSnapshot present;
  static std::vector<LoggedAccess> actual;
  static std::vector<LoggedAccess> written;
  LoopWindow& window = thread.window;
  const ThreadSnapshot& past = window.snapshot(load);
  const int start = window.start;

  copy_state(thread, present);
  actual.assign(window.accesses_since(past).begin(), window.accesses_since(past).end());
  written.clear();
  for (const LoggedAccess& access : actual) {
    if (access.writes) written.emplace_back(access).old = read_memory(access.address, access.size);
  }
  rewind(thread, past);
  const bool same = run_on_later_values(thread, later_read, present.activity.performed()) &&
                    is_in_state(thread, present) &&
                    leaves_the_same_memory(thread, window.accesses_since(past), written);

  undo(window.accesses_since(past));
  for (const LoggedAccess& access : written) write_memory(access.address, access.size, access.old);
  window.accesses.resize(past.accesses);
  window.accesses.insert(window.accesses.end(), actual.begin(), actual.end());
  window.start = start;
  rewind(thread, present);
  return same;
}

}  // namespace

// Either the thread is about to try a CAS on the load's location again, or it has just read another value there and is
// back where the load took it.
int opening_load(const Thread& thread, int earlier) {
  constexpr int kFurthest = 128;  // A load that is not found costs executions, and no verdict.
  const Action& next = runtime.scheduler.pending_action(thread);
  const bool retries_cas = next.kind == Kind::kUpdate && next.op == Op::kCas && !next.internal;
  const Event& last = runtime.scheduler.graph()[thread.context];
  if (!last.reads()) return -1;
  for (int index = thread.performed() - 1; index >= std::max(thread.window.start, thread.performed() - kFurthest);
       --index) {
    const Event& event = event_of(thread, index);
    if (event.writes || event.action.internal || event.kind() > Kind::kFence) break;
    if (event.kind() != Kind::kLoad) continue;
    if (retries_cas && index < earlier && event.action.location == next.location) return index;
    const bool is_replaced = event.action.location == last.action.location && event.value != last.value;
    if (is_replaced && thread.sites[static_cast<std::size_t>(index) + 1] == thread.site()) return index;
  }
  return -1;
}

Round superseded_round(Thread& thread, int load) {
  const ThreadSnapshot& snapshot = thread.window.snapshot(load);
  const RoundCounts& before = snapshot.activity.counts;
  if (thread.counts.clock_readings != before.clock_readings || thread.counts.heap_calls != before.heap_calls) return {};
  if (thread.window.mark_changes.size() != snapshot.mark_changes) return {};
  int later_read = thread.performed() - 1;
  while (!event_of(thread, later_read).reads() ||
         event_of(thread, later_read).action.location != snapshot.action.location) {
    --later_read;
  }
  if (!arrives_sooner(thread, load, later_read) || !may_drop_accesses(thread, load, true)) return {};
  return {
      .type = Round::kSuperseded, .retractable = true, .length = static_cast<std::uint16_t>(thread.performed() - load)};
}

}  // namespace fencepost::checker
