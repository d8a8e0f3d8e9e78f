#include "models/checker/runtime/loops/loop_watch.hpp"

#include <algorithm>

#include "models/checker/engine/memory_model.hpp"
#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {
namespace {

void count_stalling(Thread& thread, const Graph& graph, const Event& event) {
  const EventId source = event.decision.source;
  if (event.action.kind == Kind::kWake || (event.action.weak && event.decision.variant == kSpurious)) {
    thread.stalling += kSpuriousStep;
  } else if (thread.stalling != 0 && event.reads()) {
    const bool news = source != kNoEvent && !graph[source].in(graph.context(event.thread, event.previous).porf);
    if (news || (event.writes && event.action.weak)) thread.stalling = 0;
  }
  // In a replay, the graph already holds writes that came after the read.
  const bool is_replayed = runtime.scheduler.replay_end() != 0;
  if (!is_replayed && event.action.kind == Kind::kLoad && source != newest_source(graph, event.action))
    ++thread.stalling;
}

}  // namespace

void follow_event(Thread& thread, const Event& event) {
  const Graph& graph = runtime.scheduler.graph();
  count_stalling(thread, graph, event);
  LoopWindow& window = thread.window;
  window.start = window_start_after(graph, event, window.start);
  if (!window.watched) return;
  if (window.start == thread.performed() || (event.writes && event.action.internal && unlock_shows_changes(thread))) {
    window.begin_at(thread.performed());
    choose_path(thread);
  }
}

void LoopWatch::begin_pass() {
  const auto& loops = runtime.options.assumptions->bounded_loops;
  bounded_.assign(loops.begin(), loops.end());
}

bool LoopWatch::is_in_watched_loop(const Thread& thread) {
  Scheduler& scheduler = runtime.scheduler;
  if (!thread.window.watched) {
    if (attention(thread.site()) != Attention::kSnapshots) return false;
    // Only the window in which the thread's replay ends can hold a round that matters.
    if (scheduler.replay_end() != 0) {
      if ((std::exchange(replay_known_, replay_known_ | only(thread.id())) & only(thread.id())) == 0) {
        replay_start_[thread.id()] = last_window_start(scheduler.graph(), thread.id(), scheduler.replay_end());
      }
      if (thread.performed() < replay_start_[thread.id()]) return false;
    }
  }
  return can_be_in_round(scheduler.pending_action(thread));
}

void LoopWatch::record_fingerprint(const Thread& thread) {
  std::vector<std::uint64_t>& fingerprints = fingerprints_[thread.id()];
  const auto index = static_cast<std::size_t>(thread.performed());
  if (fingerprints.size() <= index) fingerprints.resize(index + 1);
  fingerprints[index] = state_fingerprint(thread);
}

bool LoopWatch::has_been_here_as_it_is(const Thread& thread, int last_visit) const {
  const std::vector<std::uint64_t>& fingerprints = fingerprints_[thread.id()];
  if (std::ssize(fingerprints) <= last_visit) return true;
  const auto end = fingerprints.begin() + last_visit + 1;
  return std::find(fingerprints.begin() + thread.window.start, end, state_fingerprint(thread)) != end;
}

std::optional<Round> LoopWatch::review(Thread& thread) {
  const RoundStarts starts = possible_round_starts(thread);
  if (const int first = starts.first(); first >= 0) {
    const bool covered = thread.window.watched && thread.window.first_watched <= first;
    Attention& given = attention(thread.sites[static_cast<std::size_t>(first)]);
    if (!covered && given != Attention::kSnapshots) {
      const bool needs_snapshots =
          starts.superseded >= 0 || (given == Attention::kFingerprints && has_been_here_as_it_is(thread, starts.idle));
      const Attention needed = needs_snapshots ? Attention::kSnapshots : Attention::kFingerprints;
      (needs_snapshots ? watches_any_ : any_repeats_) = true;
      if (std::exchange(given, needed) != needed) return std::nullopt;
    }
  }
  return find_round(thread, starts);
}

// The first time that a loop runs to a limit, the search begins again with a small bound on it, so that it can still
// find faults elsewhere.
void LoopWatch::enforce_bounds(Thread& thread) {
  constexpr std::string_view kMessage =
      "a loop changes its own state or shared memory in each round, so no bound on its rounds can be shown to be "
      "enough";
  constexpr int kRoundsOfBoundedLoop = 4;
  Halts& halts = runtime.halts;
  const Address site = thread.site();
  const auto rounds = [&] { return visits_since(thread, 0, site, runtime.scheduler.pending_action(thread).kind); };
  if (std::ranges::count(bounded_, site) != 0 && rounds() >= kRoundsOfBoundedLoop) {
    halts.cut(Incompleteness::Cause::kLoopBound, kMessage);
  }
  const bool sampling = runtime.options.settings->mode != Mode::kExhaustive;
  if (thread.performed() < kMaxEventsPerThread && (thread.stalling < kPatience || sampling)) return;
  if (sampling) halts.cut(Incompleteness::Cause::kLoopBound, kMessage);
  if (rounds() <= kRoundsOfBoundedLoop) {
    if (thread.performed() < kMaxEventsPerThread) return;
    halts.give_up(Incompleteness::Cause::kLimit, "a thread performs more than 32,000 atomic and locking operations");
  }
  SearchAssumptions& assumptions = *runtime.options.assumptions;
  if (assumptions.bounded_loops.add(site) == SearchAssumptions::kMaxBoundedLoops) {
    halts.give_up(Incompleteness::Cause::kLoopBound, kMessage);
  }
  assumptions.start_again = true;
  halts.stop();
}

}  // namespace fencepost::checker
