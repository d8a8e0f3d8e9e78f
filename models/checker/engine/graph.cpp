// Happens-before is RC11's (Lahav et al., PLDI 2017), kept as a view on each event:
//   a release write, or any write after a release fence, carries a view, and an update passes on its source's;
//   an acquire read, or an acquire fence after any read, joins the view that the source carries.
#include "models/checker/engine/graph.hpp"

#include <algorithm>

namespace fencepost::checker {

Graph::Graph(bool old_release_sequences) : old_release_sequences_(old_release_sequences) {
  beginning_.release_fence = kNoEvent;
}

Event& Graph::append(ThreadId thread, const Action& action, const Decision& decision) {
  if (static_cast<std::size_t>(size_) == events_.size()) events_.emplace_back();
  Event& event = at(size_++);
  event.action = action;
  event.decision = decision;
  event.thread = thread;
  event.order = action.order;
  event.writes = false;
  return event;
}

void Graph::park(ThreadId thread, const Action& action, const Decision& decision) {
  Event& event = append(thread, action, decision);
  event.parked = true;
  event.previous = threads_[thread].park;
  threads_[thread].park = size_ - 1;
}

void Graph::push(ThreadId thread, const Action& action, const Decision& decision) {
  const EventId id = size_;
  Event& event = append(thread, action, decision);
  Thread& state = threads_[thread];
  const Event& before = context(thread);
  event.parked = false;
  event.index = static_cast<std::int32_t>(state.events.size());
  event.previous = state.latest;
  const bool first = event.previous == kNoEvent;
  const bool same_location =
      !first && action.accesses() && before.action.accesses() && before.action.location == action.location;
  event.elsewhere = same_location ? before.elsewhere : event.previous;
  event.release_fence = first ? kNoEvent : before.release_fence;
  event.happens_before.assign(before.happens_before, width_);
  event.happens_before.raise(thread, event.index + 1);
  event.porf.assign(before.porf, width_);
  event.porf.raise(thread, event.index + 1);
  state.events.push_back(id);
  state.latest = id;

  switch (action.kind) {
    case Kind::kLoad:
    case Kind::kStore:
    case Kind::kUpdate:
      add_access(event, id);
      break;
    case Kind::kFence:
      add_fence(event, id);
      break;
    case Kind::kSpawn:
      spawned_ |= only(action.other);
      threads_[action.other].spawn = id;
      width_ = std::max(width_, action.other / View::kLanes + 1);
      break;
    case Kind::kJoin:
      event.happens_before.join(context(action.other).happens_before, width_);
      event.porf.join(context(action.other).porf, width_);
      break;
    case Kind::kFinish:
      finished_ |= only(thread);
      break;
    default:
      break;
  }
  seq_cst_count_ += static_cast<int>(event.order == Order::kSeqCst);
}

void Graph::add_access(Event& event, EventId id) {
  const Action& action = event.action;
  Location& location = locations_[action.location];
  event.previous_on_location = location.latest;
  event.own_previous_on_location = location.latest_of[event.thread];
  location.latest = location.latest_of[event.thread] = id;
  location.users |= only(event.thread);

  if (action.kind == Kind::kStore) {
    event.value = action.operand;
    add_write(event, id);
    return;
  }
  const EventId source = event.decision.source;
  event.value = value_of(source, action);
  const Effect effect = effect_of(action, event.value);
  const bool succeeds = effect.type == Effect::kWrites && event.decision.variant != kSpurious;
  if (action.kind == Kind::kUpdate && !succeeds) event.order = action.failure;
  if (source != kNoEvent) {
    event.porf.join(at(source).porf, width_);
    if (acquires(event.order)) acquire(event.happens_before, event);
  }
  if (succeeds) {
    event.value = effect.after;
    add_write(event, id);
  }
}

void Graph::add_write(Event& event, EventId id) {
  event.writes = true;
  std::vector<EventId>& writes = locations_[event.action.location].writes;
  const EventId source = event.decision.source;
  event.mo_index = mo_index(source) + 1;
  writes.push_back(id);
  for (auto i = writes.size() - 1; i >= static_cast<std::size_t>(event.mo_index); --i) {
    ++at(writes[i - 1]).mo_index;
    std::swap(writes[i], writes[i - 1]);
  }

  if (releases(event.order)) {
    event.released.assign(event.happens_before, width_);
  } else {
    event.released.assign(
        event.release_fence == kNoEvent ? beginning_.released : at(event.release_fence).happens_before, width_);
    for (EventId own = event.own_previous_on_location; old_release_sequences_ && own != kNoEvent;
         own = at(own).own_previous_on_location) {
      if (!at(own).writes || !releases(at(own).order) || !at(own).action.overlaps(event.action)) continue;
      event.released.join(at(own).happens_before, width_);
      break;
    }
  }
  if (event.reads() && source != kNoEvent && !event.action.mixed) event.released.join(at(source).released, width_);
}

void Graph::add_fence(Event& event, EventId id) {
  if (acquires(event.order)) {
    for (EventId earlier = event.previous; earlier != kNoEvent; earlier = at(earlier).previous) {
      const Event& read = at(earlier);
      if (read.kind() == Kind::kFence && acquires(read.order)) break;
      if (read.reads() && read.decision.source != kNoEvent) acquire(event.happens_before, read);
    }
  }
  if (releases(event.order)) event.release_fence = id;
}

void Graph::acquire(View& view, const Event& read) const {
  if (!read.action.mixed) {
    EventId source = read.decision.source;
    while (read.action.of_reader && source != kNoEvent && (*this)[source].action.of_reader)
      source = (*this)[source].decision.source;
    if (source != kNoEvent) view.join((*this)[source].released, width_);
    return;
  }
  if (read.action.op == Op::kOverwrite) return;
  // Each byte has a release sequence of its own, so follow those of the bytes that were read.
  unsigned bytes = read.action.bytes();
  for (EventId id = read.decision.source; id != kNoEvent && bytes != 0;) {
    const Event& write = (*this)[id];
    if ((write.action.bytes() & bytes) != 0) view.join(write.released, width_);
    if (!write.reads() || write.action.op == Op::kOverwrite) bytes &= ~write.action.bytes();
    id = write.decision.source;
  }
}

void Graph::pop() {
  const Event& event = at(--size_);
  Thread& state = threads_[event.thread];
  if (event.parked) {
    state.park = event.previous;
    return;
  }
  state.events.pop_back();
  state.latest = event.previous;
  seq_cst_count_ -= static_cast<int>(event.order == Order::kSeqCst);
  if (event.action.kind == Kind::kSpawn) spawned_ &= ~only(event.action.other);
  if (event.action.kind == Kind::kFinish) finished_ &= ~only(event.thread);
  if (!event.action.accesses()) return;

  Location& location = locations_[event.action.location];
  location.latest = event.previous_on_location;
  location.latest_of[event.thread] = event.own_previous_on_location;
  if (event.own_previous_on_location == kNoEvent) location.users &= ~only(event.thread);
  if (!event.writes) return;
  for (auto i = static_cast<std::size_t>(event.mo_index); i < location.writes.size(); ++i) {
    location.writes[i - 1] = location.writes[i];
    --at(location.writes[i]).mo_index;
  }
  location.writes.pop_back();
}

}  // namespace fencepost::checker
