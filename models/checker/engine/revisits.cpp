// A revisit deletes the events after the read that do not lead to the write. Many graphs would give the same result,
// so only one may make it: the graph in which the read and all the deleted events were added maximally.
//
// The revisited read is added again after the write, which keeps the graph in causal order. That changes nothing for
// TruSt's conditions, because the events that it passes all lead to the write, and so are never deleted again.
#include "models/checker/engine/revisits.hpp"

#include <algorithm>

#include "models/checker/engine/memory_model.hpp"

namespace fencepost::checker {
namespace {

class Finder {
 public:
  Finder(const Graph& graph, EventId end, ThreadId thread, const Action& write, EventId source)
      : graph_(graph),
        end_(end),
        write_(write),
        location_(graph.location(write.location)),
        context_(graph.context(thread, end < graph.size() ? graph[end].previous : graph.latest(thread))),
        source_porf_(write.reads() && source != kNoEvent ? graph[source].porf : context_.porf),
        source_(source) {}

  void find(std::vector<Revisit>& found) const {
    EventId earliest = end_;
    for_each_thread(location_.users, [&](ThreadId thread) {
      for (EventId id = location_.latest_of[thread]; id != kNoEvent && !is_cause(graph_[id]);
           id = graph_[id].own_previous_on_location) {
        if (graph_[id].reads()) earliest = std::min(earliest, id);
      }
    });
    for (EventId id = end_ - 1; id >= earliest; --id) {
      const Event& event = graph_[id];
      if (is_cause(event)) continue;
      if (!was_added_maximally(event, id)) return;
      if (!event.reads() || event.action.location != write_.location) continue;
      if (event.action.kind == Kind::kUpdate || event.action.overlaps(write_)) offer(id, found);
    }
  }

 private:
  [[nodiscard]] bool is_cause(const Event& event) const { return event.in(context_.porf) || event.in(source_porf_); }

  // Whether a write is there for the event `id` to see: it came earlier, or it leads to the new write.
  [[nodiscard]] bool precedes(EventId write, EventId id) const {
    return write < id || (write < end_ && is_cause(graph_[write]));
  }

  [[nodiscard]] bool was_added_maximally(const Event& event, EventId id) const {
    if (event.decision.variant != 0) return false;
    if (event.decision.revisited && !is_cause(graph_[event.decision.source])) return false;
    if (!event.accesses()) return true;
    const std::vector<EventId>& writes = graph_.location(event.action.location).writes;
    for (auto later = writes.begin() + graph_.mo_index_reached(event); later != writes.end(); ++later) {
      if (precedes(*later, id)) {
        if (can_read(graph_, event.action, *later)) return false;
      } else if (id < *later && *later < end_) {
        // That write is deleted too and has passed this test, so none of those after it can fail it.
        break;
      }
    }
    return true;
  }

  // Whether the next write to survive after this mo_index is an update, which must stay next to what it read.
  [[nodiscard]] bool stays_consumed(int mo_index, EventId read) const {
    const auto next = std::find_if(location_.writes.begin() + mo_index, location_.writes.end(),
                                   [&](EventId write) { return precedes(write, read); });
    return next != location_.writes.end() && graph_[*next].reads();
  }

  void offer(EventId read, std::vector<Revisit>& found) const {
    const Event& reader = graph_[read];
    const int oldest = oldest_visible(graph_, reader.action,
                                      graph_.context(reader.thread, reader.previous).happens_before, reader.thread);
    if (write_.reads()) {
      const int mo_index = graph_.mo_index(source_);
      if (mo_index >= oldest && !stays_consumed(mo_index, read)) found.push_back({read, source_});
      return;
    }
    const int lowest = std::max(oldest, oldest_visible(graph_, write_, context_.happens_before));
    for (int mo_index = lowest; mo_index <= static_cast<int>(location_.writes.size()); ++mo_index) {
      const EventId predecessor = Graph::write_at(location_, mo_index);
      if (precedes(predecessor, read) && !stays_consumed(mo_index, read)) found.push_back({read, predecessor});
    }
  }

  const Graph& graph_;
  EventId end_;
  const Action& write_;
  const Location& location_;
  const Event& context_;
  const View& source_porf_;
  EventId source_;
};

}  // namespace

void find_revisits(const Graph& graph, EventId end, ThreadId thread, const Action& write, EventId source,
                   std::vector<Revisit>& found) {
  Finder(graph, end, thread, write, source).find(found);
}

EventId RevisitStack::cut(Graph& graph, ThreadId thread, const Action& write, const Revisit& revisit) {
  const View& own_porf = graph.context(thread).porf;
  const View& source_porf = write.reads() && revisit.source != kNoEvent ? graph[revisit.source].porf : own_porf;
  const auto survives = [&](EventId id) {
    return id < revisit.read || graph[id].in(own_porf) || graph[id].in(source_porf);
  };

  const EventId end = graph.size();
  survivors_.clear();
  for (EventId id = revisit.read + 1; id < end; ++id) {
    if (!survives(id)) continue;
    EventId source = graph[id].decision.source;
    if (graph[id].kind() == Kind::kStore) {
      const Location& location = graph.location(graph[id].action.location);
      int mo_index = graph[id].mo_index;
      do {
        source = Graph::write_at(location, --mo_index);
      } while (source > id || !survives(source));
    }
    survivors_.push_back({id, source});
  }

  marks_.push_back(saved_.size());
  while (graph.size() > revisit.read) {
    const Event& event = graph.back();
    saved_.push_back({event.action, event.decision, event.thread, event.parked});
    graph.pop();
  }

  new_ids_.resize(std::max(new_ids_.size(), static_cast<std::size_t>(end)));
  const auto renumbered = [&](EventId id) { return id < revisit.read ? id : new_ids_[static_cast<std::size_t>(id)]; };
  for (const Survivor& survivor : survivors_) {
    const Saved& saved = saved_[marks_.back() + static_cast<std::size_t>(end - 1 - survivor.id)];
    Decision decision = saved.decision;
    decision.source = renumbered(survivor.source);
    new_ids_[static_cast<std::size_t>(survivor.id)] = graph.size();
    graph.push(saved.thread, saved.action, decision);
  }
  return renumbered(revisit.source);
}

void RevisitStack::restore(Graph& graph, EventId read, EventId size) {
  graph.truncate(read);
  for (std::size_t i = saved_.size(); graph.size() < size; --i) {
    const Saved& saved = saved_[i - 1];
    if (saved.parked) {
      graph.park(saved.thread, saved.action, saved.decision);
    } else {
      graph.push(saved.thread, saved.action, saved.decision);
    }
  }
  saved_.resize(marks_.back());
  marks_.pop_back();
}

}  // namespace fencepost::checker
