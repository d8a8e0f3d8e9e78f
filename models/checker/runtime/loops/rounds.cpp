#include "models/checker/runtime/loops/rounds.hpp"

#include <algorithm>
#include <span>

#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {
namespace {

const Event& event_of(const Thread& thread, int index) {
  const Graph& graph = program.graph();
  return graph[graph.events_of(thread.id())[static_cast<std::size_t>(index)]];
}

template <class Body>
void for_each_unit(Address address, std::size_t size, Body body) {
  for (Address unit = address & ~Address{3}; unit < address + size; unit += 4) body(unit);
}

bool is_suspect(Address address, std::size_t size) {
  bool suspect = false;
  for_each_unit(address, size, [&](Address unit) { suspect |= program.lessons().is_suspect(unit); });
  return suspect;
}

// An access adds no race if the thread has made it since its last write, or in the round before: then some execution
// has either of the two alone. Returns where in the log such precedents begin.
std::size_t first_precedent(Thread& thread, int start) {
  const int oldest = std::max(thread.stretch.first_watched, oldest_index(thread));
  int index = start - 1;
  while (index >= oldest && !event_of(thread, index).writes) --index;
  if (const int visit = Rounds::earlier_visit(thread, start); visit >= oldest) index = std::min(index, visit);
  if (index < oldest && oldest == thread.stretch.first_watched) return 0;
  return thread.stretch.checkpoint(std::max(index, oldest)).accesses;
}

// Whether the accesses of the round from `start` on may be left out. If so, leaves the evidence that could refute it.
bool may_drop(Thread& thread, int start, bool retractable) {
  const std::span<const LoggedAccess> dropped = accesses_since(thread, thread.stretch.checkpoint(start));
  const LoggedAccess* const precedents = thread.stretch.accesses.data() + first_precedent(thread, start);
  const auto is_new = [&](const LoggedAccess& access) {
    return std::none_of(precedents, dropped.data(), [&](const LoggedAccess& earlier) {
      return earlier.covers(access) &&
             (earlier.writes || earlier.type == access.type || access.type == AccessType::kAtomicRead);
    });
  };
  const auto is_private = [&](const LoggedAccess& access) {
    return thread.arena.is_unpublished(access.address) && !program.reuses_memory;
  };
  for (const LoggedAccess& access : dropped) {
    if (is_suspect(access.address, access.size) && !is_private(access) && is_new(access)) return false;
  }
  for (const LoggedAccess& access : dropped) {
    if (is_private(access) || (!access.writes && !is_new(access))) continue;
    const Evidence read = retractable ? kReadInDropped : kReadInCut;
    for_each_unit(access.address, access.size,
                  [&](Address unit) { program.lessons().note(unit, access.writes ? kWrittenInRound : read); });
  }
  return true;
}

// Whether a thread must still be let wake in vain, for the notify_one calls that it could take from other waiters.
bool keeps_waking(const Thread& thread, LocationId location, int more_wakes) {
  const int kept = program.lessons().rounds_to_keep(program.locations.address(location));
  int wakes = more_wakes;
  for (int index = thread.stretch.start; index < thread.performed() && kept > 0; ++index) {
    const Event& event = event_of(thread, index);
    wakes += static_cast<int>(event.kind() == Kind::kWake && event.action.location == location);
  }
  return kept > 0 && wakes <= kept;
}

// Whether a thread must still be let take a lock in vain, for the attempts of others that could fail on it.
bool keeps_locking(const Thread& thread, const Event& event) {
  const int kept = program.lessons().rounds_to_keep(program.locations.address(event.action));
  if (kept == 0) return false;
  const Address site = thread.sites[static_cast<std::size_t>(event.index)];
  int visits = 0;
  for (int index = thread.stretch.start; index < thread.performed(); ++index) {
    const bool same_site = thread.sites[static_cast<std::size_t>(index)] == site;
    visits += static_cast<int>(same_site && event_of(thread, index).kind() == event.kind());
  }
  return visits <= kept;
}

// What a lock operation adds to its word. Over a round these must cancel out.
Value lock_change(const Graph& graph, const Event& event) {
  return event.value -
         graph.value_of(Graph::write_at(graph.location(event.action.location), event.rank - 1), event.action);
}

bool locks_are_balanced(const Thread& thread, int start) {
  for (int index = start; index < thread.performed(); ++index) {
    const Event& event = event_of(thread, index);
    if (!event.writes || !event.action.internal) continue;
    Value change = 0;
    for (int other = start; other < thread.performed(); ++other) {
      const Event& partner = event_of(thread, other);
      if (!partner.writes || partner.action.location != event.action.location) continue;
      // To unlock and lock again lets others in, so that is no idle pair.
      if ((change & event.action.bits()) == 0 && !acquires(partner.order)) return false;
      change += lock_change(program.graph(), partner);
    }
    if ((change & event.action.bits()) != 0) return false;
  }
  return true;
}

bool is_no_stronger(Order order, Order than) {
  return order == Order::kSeqCst ? than == Order::kSeqCst
                                 : (!acquires(order) || acquires(than)) && (!releases(order) || releases(than));
}

// The load that a retry loop began with, if the thread has only read since. Either it is about to try a CAS on that
// location again, or it has just read another value there and is back where the load took it.
int opening_load(const Thread& thread, int earlier) {
  const Graph& graph = program.graph();
  const Action& next = program.pending_action(thread.id());
  const bool retries_cas = next.kind == Kind::kUpdate && next.op == Op::kCas && !next.internal;
  const Event& last = graph[thread.context];
  if (!last.reads()) return -1;
  for (int index = thread.performed() - 1; index >= oldest_index(thread); --index) {
    const Event& event = event_of(thread, index);
    if (event.writes || event.action.internal || event.kind() > Kind::kFence) break;
    if (event.kind() != Kind::kLoad) continue;
    if (retries_cas && index < earlier && event.action.location == next.location) return index;
    const bool is_replaced = event.action.location == last.action.location && event.value != last.value;
    if (is_replaced && thread.sites[static_cast<std::size_t>(index) + 1] == thread.site()) return index;
  }
  return -1;
}

}  // namespace

int Rounds::earliest_start(const Graph& graph, ThreadId thread, EventId end) {
  const std::vector<EventId>& events = graph.events_of(thread);
  auto count = static_cast<int>(events.size());
  while (count > 0 && events[static_cast<std::size_t>(count - 1)] >= end) --count;
  int start = std::max(0, count - Stretch::kLongestRound);
  for (int index = count - 1; index >= start; --index) {
    start = start_after(graph, graph[events[static_cast<std::size_t>(index)]], start);
  }
  return start;
}

int Rounds::earlier_visit(const Thread& thread, int index) {
  const Address site = thread.site();
  const Action& action = program.pending_action(thread.id());
  while (--index >= oldest_index(thread)) {
    if (thread.sites[static_cast<std::size_t>(index)] != site) continue;
    const Action& earlier = event_of(thread, index).action;
    if (earlier.kind == action.kind && earlier.location == action.location) return index;
  }
  return -1;
}

int Rounds::first_needed(const Thread& thread, int earlier) {
  const int load = opening_load(thread, earlier);
  return load >= 0 && (load < earlier || earlier < 0) ? load : earlier;
}

void Rounds::check_unlock(Thread& thread) {
  Stretch& stretch = thread.stretch;
  const auto section =
      std::span(stretch.accesses).subspan(std::exchange(stretch.checked_accesses, stretch.accesses.size()));
  const auto is_seen = [&](const LoggedAccess& access) {
    return access.writes && is_suspect(access.address, access.size) && changed_memory(section, access);
  };
  if (std::ranges::any_of(section, is_seen)) stretch.begin_at(thread.performed());
}

Round Rounds::idle_round(Thread& thread, int start) {
  const Graph& graph = program.graph();
  const Checkpoint& checkpoint = thread.stretch.checkpoint(start);
  const int readings = thread.clock.readings - checkpoint.clock_readings;
  if (readings > 1) return {};
  if (thread.stretch.live_blocks != checkpoint.live_blocks || !is_in_state(thread, checkpoint)) return {};

  const std::span<const LoggedAccess> accesses = accesses_since(thread, checkpoint);
  const Range stack = layout::stack(thread.id());
  const auto is_changed = [&](const LoggedAccess& access) {
    return !stack.contains(access.address) && changed_memory(accesses, access) && !is_dead(thread, access);
  };
  if (std::ranges::any_of(accesses, is_changed)) return {};
  if (!locks_are_balanced(thread, start)) return {};
  if (readings != 0) {
    program.pace.note_polling(thread.clock.last_place);
    return {};
  }

  Round round{.type = Round::kIdle,
              .retractable = event_of(thread, thread.performed() - 1).reads() &&
                             thread.stretch.heap_calls == checkpoint.heap_calls,
              .blocking = thread.stretch.library_waits != checkpoint.library_waits,
              .length = static_cast<std::uint16_t>(thread.performed() - start)};
  int writes = 0;
  for (int index = start; index < thread.performed(); ++index)
    writes += static_cast<int>(event_of(thread, index).writes);
  for (int index = start; index < thread.performed(); ++index) {
    const Event& event = event_of(thread, index);
    if (event.kind() == Kind::kWait && keeps_waking(thread, event.action.location, 0)) return {};
    if (event.writes && event.action.internal && keeps_locking(thread, event)) return {};
    if (event.kind() > Kind::kFence || (event.writes && event.action.internal)) round.retractable = false;
    if (event.kind() != Kind::kStore || event.action.internal) continue;
    // A lone store that opens the round is about to be repeated. Any other must itself be a repeat.
    const EventId last = own_last_write(graph, event);
    const bool opens_alone = index == start && writes == 1;
    if (!opens_alone && (last == kNoEvent || graph[last].value != event.value)) return {};
    const Address address = program.locations.address(event.action);
    if (program.lessons().is_suspect(address)) {
      thread.stalling += NativeProgram::kSpuriousStep;
      return {};
    }
    program.lessons().note(address, kStoredInRound);
  }
  return may_drop(thread, start, round.retractable) ? round : Round{};
}

// Runs the thread again from `load`, giving it the values of the events from `later_read` on, and compares where that
// takes it with where it is. It is then put back.
bool Rounds::arrives_sooner(Thread& thread, int load, int later_read) {
  static Checkpoint present;
  static std::vector<LoggedAccess> actual;
  static std::vector<LoggedAccess> written;
  Stretch& stretch = thread.stretch;
  const Checkpoint& past = stretch.checkpoint(load);
  Pending& pending = program.pending_[thread.id()];
  const auto [object, operation] = std::pair{thread.object, thread.operation};
  const auto value_now = [](LoggedAccess access) {
    access.old = read_memory(access.address, access.size);
    return access;
  };

  copy_state(thread, present);
  actual.assign(stretch.accesses.begin() + static_cast<std::ptrdiff_t>(past.accesses), stretch.accesses.end());
  written.clear();
  for (const LoggedAccess& access : actual) {
    if (access.writes) written.push_back(value_now(access));
  }
  rewind(thread, past);
  pending.action = past.action;

  program.purpose = NativeProgram::Purpose::kWhatIf;
  int index = later_read;
  for (; index < present.index && !program.halted_; ++index) {
    const Event& event = event_of(thread, index);
    const Action& action = pending.action;
    const bool same_place = action.location == event.action.location && action.bytes() == event.action.bytes();
    const bool fits = event.reads() ? action.kind == Kind::kLoad && same_place : action.kind == Kind::kFence;
    if (!fits || !is_no_stronger(action.order, event.order)) break;
    if (event.reads()) thread.value = program.graph().value_read(event);
    program.run(thread);
  }
  program.purpose = NativeProgram::Purpose::kSearch;

  const Range stack = layout::stack(thread.id());
  const auto holds = [&](const LoggedAccess& access) {
    return stack.contains(access.address) || read_memory(access.address, access.size) == access.old;
  };
  const std::span<const LoggedAccess> shortcut = accesses_since(thread, past);
  const auto is_accounted_for = [&](const LoggedAccess& access) {
    return stack.contains(access.address) || !changed_memory(shortcut, access) ||
           std::ranges::any_of(written, [&](const LoggedAccess& own) { return own.covers(access); });
  };
  const bool same = index == present.index && !program.halted_ && is_in_state(thread, present) &&
                    std::ranges::all_of(written, holds) && std::ranges::all_of(shortcut, is_accounted_for);

  undo(shortcut);
  for (const LoggedAccess& access : written) write_memory(access.address, access.size, access.old);
  stretch.accesses.resize(past.accesses);
  stretch.accesses.insert(stretch.accesses.end(), actual.begin(), actual.end());
  rewind(thread, present);
  pending.action = present.action;
  thread.object = object;
  thread.operation = operation;
  thread.next_cas_is_weak = program.halted_ = false;
  thread.volatile_access.size = 0;
  program.halt.fault = FaultKind::kNone;
  program.halt.gap = Gap::Cause::kNone;
  return same;
}

Round Rounds::superseded_round(Thread& thread, int load) {
  if (load < thread.stretch.first_watched) return {};
  const Checkpoint& checkpoint = thread.stretch.checkpoint(load);
  if (thread.clock.readings != checkpoint.clock_readings || thread.stretch.heap_calls != checkpoint.heap_calls)
    return {};
  int later_read = thread.performed() - 1;
  while (!event_of(thread, later_read).reads() ||
         event_of(thread, later_read).action.location != checkpoint.action.location) {
    --later_read;
  }
  if (!arrives_sooner(thread, load, later_read) || !may_drop(thread, load, true)) return {};
  return {
      .type = Round::kSuperseded, .retractable = true, .length = static_cast<std::uint16_t>(thread.performed() - load)};
}

Round Rounds::find(Thread& thread, int earlier) {
  if (thread.sleeps_at_once) {
    const bool kept = keeps_waking(thread, program.pending_action(thread.id()).location, 1);
    return kept ? Round{} : Round{.type = Round::kIdle, .length = 2};
  }
  if (!thread.stretch.watched) return {};
  // A loop may take a few rounds to come back to a state, as one that alternates between two does.
  constexpr int kMostVisits = 8;
  int start = earlier;
  for (int visit = 0; visit < kMostVisits && start >= thread.stretch.first_watched; ++visit) {
    if (const Round round = idle_round(thread, start); round.type != Round::kNone) return round;
    start = earlier_visit(thread, start);
  }
  return superseded_round(thread, opening_load(thread, earlier));
}

}  // namespace fencepost::checker
