#include "models/checker/runtime/search/inspector.hpp"

#include <algorithm>

#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/search/dependencies.hpp"

namespace fencepost::checker {
namespace {

void mix(std::uint64_t& hash, std::uint64_t word) { hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15U, 29); }

// Identifies a race by all that its thread did and read up to the onward write.
std::uint64_t fingerprint(const Graph& graph, const BufferedLoad& race) {
  const Event& onward = graph[race.onward];
  std::uint64_t hash = static_cast<std::uint64_t>(graph[race.read].index) * kMaxThreads + onward.thread;
  for (EventId id = race.onward; id != kNoEvent; id = graph[id].previous) {
    const Event& event = graph[id];
    mix(hash, runtime.state.threads[event.thread].sites[static_cast<std::size_t>(event.index)]);
    mix(hash, event.action.location);
    mix(hash, static_cast<std::uint64_t>(event.action.operand));
    if (event.reads()) mix(hash, static_cast<std::uint64_t>(graph.value_read(event)));
  }
  return hash;
}

// AArch64 respects a dependency, and a write that changes with the value read must have one in any machine code.
bool has_dependency(const Graph& graph, const BufferedLoad& race) {
  const Action& read = graph[race.read].action;
  const Value old = graph.value_read(graph[race.read]);
  std::vector<Value> others = {
      read.part_of(graph[race.write].value), read.expected, 0, old + 1, old - 1, old + 2, old - 2, old + 16, ~old};
  // What the thread read there afterwards would have spared it a retry.
  for (EventId id = race.onward; id > race.read; id = graph[id].previous) {
    if (graph[id].reads() && graph[id].action.location == read.location) others.push_back(graph.value_read(graph[id]));
  }
  // A comparison with a pointer turns on a value that the location has held.
  for (const EventId write : graph.location(read.location).writes) others.push_back(read.part_of(graph[write].value));
  return std::ranges::any_of(
      others, [&](Value value) { return (value & read.bits()) != old && depends(graph, race, value & read.bits()); });
}

}  // namespace

// A balanced lock pair is idle only as long as no try_lock fails on it. A failure that is itself in an idle round does
// not count: two loops like that of std::lock would ask for ever more of each other's rounds.
void Inspector::look_for_failed_attempts(const Graph& graph) {
  const auto is_real_failure = [&](const Event& attempt) {
    return attempt.reads() && !attempt.writes && attempt.action.internal && attempt.decision.source != kNoEvent &&
           graph[attempt.decision.source].thread != attempt.thread &&
           !is_in_idle_round(graph, runtime.scheduler, attempt) && !is_in_kept_round(graph, attempt);
  };
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& attempt = graph[id];
    if (!is_real_failure(attempt) || !is_in_idle_round(graph, runtime.scheduler, graph[attempt.decision.source]))
      continue;
    // Each failure could need a round of its own.
    int failures = 0;
    for (EventId other = graph.location(attempt.action.location).latest; other != kNoEvent;
         other = graph[other].previous_on_location) {
      failures += static_cast<int>(is_real_failure(graph[other]));
    }
    const Address lock = runtime.state.locations.address(attempt.action);
    assumptions_.note_waiter(lock, graph[attempt.decision.source].thread);
    assumptions_.note_waiter(lock, attempt.thread);
    assumptions_.ask_for_rounds(lock, failures);
  }
}

// A store that a loop repeats may be dropped only if no other thread's write can come between the two.
void Inspector::note_contended_stores(const Graph& graph, EventId first) {
  const auto check = [&](EventId store_id, EventId next_id) {
    if (store_id == kNoEvent) return;
    const Event& store = graph[store_id];
    const Event& next = graph[next_id];
    if (store.kind() != Kind::kStore || store.thread == next.thread) return;
    if (next.happens_before[store.thread] <= store.index + 1)
      assumptions_.note(runtime.state.locations.address(store.action), kContended);
  };
  for (EventId id = first; id < graph.size(); ++id) {
    const Event& write = graph[id];
    if (!write.writes || write.action.internal) continue;
    const Location& location = graph.location(write.action.location);
    check(Graph::write_at(location, write.mo_index - 1), id);
    if (write.mo_index < std::ssize(location.writes)) check(id, Graph::write_at(location, write.mo_index + 1));
  }
}

bool Inspector::is_new(std::uint64_t fingerprint) {
  constexpr std::size_t kMostRemembered = 1U << 18U;
  if (tried_.size() == kMostRemembered) tried_.clear();
  return tried_.insert(fingerprint).second;
}

void Inspector::look_for_load_buffering(const Graph& graph, EventId first) {
  races_.clear();
  find_buffered_loads(graph, first, races_);
  std::erase_if(races_, [&](const BufferedLoad& race) {
    const Event& read = graph[race.read];
    if (!read.writes && graph.value_read(read) == read.action.part_of(graph[race.write].value)) return true;
    return !is_new(fingerprint(graph, race));
  });
  const auto real =
      std::ranges::find_if_not(races_, [&](const BufferedLoad& race) { return has_dependency(graph, race); });
  if (real != races_.end()) findings_.report_load_buffering(graph, *real);
}

void Inspector::inspect(const Graph& graph, EventId first) {
  note_contended_stores(graph, first);
  if (graph.spawned() != graph.finished()) look_for_failed_attempts(graph);
  if (!runtime.options.reuses.learn_from(graph, assumptions_)) {
    findings_.report_incomplete(Incompleteness::Cause::kLimit,
                                "freed addresses or ids could be given out again in more than 64 ways that matter");
    return findings_.end_search();
  }
  if (runtime.options.settings->model == Model::kCpp20 && !findings_.has_load_buffering())
    look_for_load_buffering(graph, first);
}

}  // namespace fencepost::checker
