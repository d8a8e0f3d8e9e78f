// RC11's SC axiom (Lahav et al., PLDI 2017), where po is program order, hb happens-before, and mo, rb and eco are
// modification order, reads-before and the closure of those two with reads-from:
//
//   scb  = po | po≠loc ; hb ; po≠loc | hb on one location | mo | rb
//   psc  = ([SC] | [SC fence] ; hb?) ; scb ; ([SC] | hb? ; [SC fence])  |  [SC fence] ; (hb | hb ; eco ; hb) ; [SC
//   fence]
//
// psc has no cycle if its events can be taken away one by one, each when none of its predecessors still waits. It
// contains program order, so only each thread's first waiting event is a candidate.
#include <algorithm>

#include "models/checker/engine/memory_model.hpp"

namespace fencepost::checker {
namespace {

constexpr int kPastTheEnd = kMaxEventsPerThread + 1;

// A read lies between the write that it sees and the next one.
int coherence_position(const Graph& graph, const Event& access) {
  return 2 * graph.mo_index_reached(access) + static_cast<int>(!access.writes);
}

const Event& nth(const Graph& graph, ThreadId thread, int index) {
  return graph[graph.events_of(thread)[static_cast<std::size_t>(index)]];
}

}  // namespace

bool ScAxiom::waits(const Event& event) const {
  return event.order == Order::kSeqCst && event.index >= next_[event.thread];
}

bool ScAxiom::follows_waiting_fence(const Graph& graph, const Event& event) const {
  if (fences_waiting_ == 0) return false;
  return !event.happens_before.within(next_fence_, graph.width());
}

void ScAxiom::advance(const Graph& graph, ThreadId thread, int from) {
  const auto count = static_cast<int>(graph.events_of(thread).size());
  int next = from;
  while (next < count && nth(graph, thread, next).order != Order::kSeqCst) ++next;
  next_.raise(thread, next < count ? next : kPastTheEnd);
  if (next == count) waiting_ &= ~only(thread);
  if ((fences_waiting_ & only(thread)) == 0) return;
  const auto is_fence = [&](const Event& event) {
    return event.kind() == Kind::kFence && event.order == Order::kSeqCst;
  };
  next = std::max(next, next_fence_[thread]);
  while (next < count && !is_fence(nth(graph, thread, next))) ++next;
  next_fence_.raise(thread, next < count ? next : kPastTheEnd);
  if (next == count) fences_waiting_ &= ~only(thread);
}

bool ScAxiom::access_is_ready(const Graph& graph, const Event& access, EventId first) const {
  if (follows_waiting_fence(graph, graph.context(access.thread, access.previous))) return false;

  const View& strongly_before = graph.context(access.thread, access.elsewhere).happens_before;
  if (!strongly_before.within(next_, graph.width())) {
    bool ready = true;
    for_each_thread(waiting_ & ~only(access.thread), [&](ThreadId thread) {
      if (strongly_before[thread] <= next_[thread]) return;
      const EventId latest = nth(graph, thread, strongly_before[thread] - 1).elsewhere;
      if (latest != kNoEvent && graph[latest].index >= next_[thread]) ready = false;
    });
    if (!ready) return false;
  }

  if (!access.writes && fences_waiting_ == 0) {
    bool follows_waiting = false;
    for_each_thread(waiting_ & ~only(access.thread),
                    [&](ThreadId thread) { follows_waiting |= access.happens_before[thread] > next_[thread]; });
    if (!follows_waiting) return true;
  }
  for (EventId id = graph.location(access.action.location).latest; id >= first; id = graph[id].previous_on_location) {
    const Event& other = graph[id];
    if (&other == &access || !other.action.overlaps(access.action)) continue;
    const bool precedes =
        other.in(access.happens_before) || (access.writes && graph.mo_index_reached(other) < access.mo_index);
    if (precedes && (waits(other) || follows_waiting_fence(graph, other))) return false;
  }
  return true;
}

bool ScAxiom::fence_is_ready(const Graph& graph, const Event& fence, EventId first) {
  const View& before = fence.happens_before;
  bool ready = true;
  for_each_thread(waiting_ & ~only(fence.thread), [&](ThreadId thread) {
    if (before[thread] > next_fence_[thread] || before[thread] > next_[thread] + 1) ready = false;
  });
  if (!ready) return false;

  reach_.resize(graph.location_count());
  for (EventId id = first; id < graph.size(); ++id) {
    if (graph[id].accesses()) reach_[graph[id].action.location] = {0, 0};
  }
  // Newest first, so that the accesses which one happens before have been counted when its turn comes.
  for (EventId id = graph.size() - 1; id >= first; --id) {
    const Event& event = graph[id];
    if (!event.accesses() || !event.in(before)) continue;
    Reach& reach = reach_[event.action.location];
    for (EventId later = graph.location(event.action.location).latest; waits(event) && later > id;
         later = graph[later].previous_on_location) {
      if (graph[later].in(before) && event.in(graph[later].happens_before)) return false;
    }
    if (event.writes) reach.write = std::max(reach.write, event.mo_index);
    reach.position = std::max(reach.position, coherence_position(graph, event));
  }
  for (EventId id = first; id < graph.size(); ++id) {
    const Event& event = graph[id];
    if (!event.accesses()) continue;
    const Reach& reach = reach_[event.action.location];
    if (coherence_position(graph, event) >= reach.position) continue;
    const bool overwritten = graph.mo_index_reached(event) < reach.write;
    if (!((overwritten && waits(event)) || follows_waiting_fence(graph, event))) continue;
    if (!event.action.mixed) return false;
    // The maxima above ignore which bytes were touched.
    for (EventId later = graph.location(event.action.location).latest; later >= first;
         later = graph[later].previous_on_location) {
      const Event& other = graph[later];
      if (!other.in(before) || !other.action.overlaps(event.action)) continue;
      if (coherence_position(graph, event) >= coherence_position(graph, other)) continue;
      if (other.writes || follows_waiting_fence(graph, event)) return false;
    }
  }
  return true;
}

bool ScAxiom::holds(const Graph& graph, EventId first) {
  next_.clear(graph.width());
  next_fence_.clear(graph.width());
  waiting_ = fences_waiting_ = 0;
  for (EventId id = first; id < graph.size(); ++id) {
    const Event& event = graph[id];
    if (event.parked || event.order != Order::kSeqCst) continue;
    if ((waiting_ & only(event.thread)) == 0) next_.raise(event.thread, event.index);
    waiting_ |= only(event.thread);
    if (event.kind() != Kind::kFence || (fences_waiting_ & only(event.thread)) != 0) continue;
    next_fence_.raise(event.thread, event.index);
    fences_waiting_ |= only(event.thread);
  }
  for_each_thread(graph.spawned() & ~waiting_, [&](ThreadId thread) { next_.raise(thread, kPastTheEnd); });
  for_each_thread(graph.spawned() & ~fences_waiting_, [&](ThreadId thread) { next_fence_.raise(thread, kPastTheEnd); });

  for (bool progress = true; progress && waiting_ != 0;) {
    progress = false;
    for_each_thread(waiting_, [&](ThreadId thread) {
      while ((waiting_ & only(thread)) != 0) {
        const Event& event = nth(graph, thread, next_[thread]);
        const bool is_fence = event.kind() == Kind::kFence;
        if (!(is_fence ? fence_is_ready(graph, event, first) : access_is_ready(graph, event, first))) break;
        advance(graph, thread, event.index + 1);
        progress = true;
      }
    });
  }
  return waiting_ == 0;
}

}  // namespace fencepost::checker
