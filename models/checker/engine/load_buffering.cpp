#include "models/checker/engine/load_buffering.hpp"

namespace fencepost::checker {
namespace {

bool is_read_by_another(const Graph& graph, EventId write, const View& porf) {
  const Event& event = graph[write];
  for (EventId id = graph.location(event.action.location).latest; id > write; id = graph[id].previous_on_location) {
    const Event& read = graph[id];
    if (read.reads() && read.decision.source == write && read.thread != event.thread && read.in(porf)) return true;
  }
  return false;
}

void find_onward_writes(const Graph& graph, EventId read, EventId write, std::vector<BufferedLoad>& found) {
  const Event& reader = graph[read];
  const View& porf = graph[write].porf;
  for (int index = reader.index + 1; index < porf[reader.thread]; ++index) {
    const EventId id = graph.events_of(reader.thread)[static_cast<std::size_t>(index)];
    const Event& event = graph[id];
    if (event.kind() == Kind::kFence) return;
    if (!event.writes || releases(event.order) || event.action.internal) continue;
    if (event.action.location == reader.action.location && event.action.overlaps(reader.action)) continue;
    if (is_read_by_another(graph, id, porf)) found.push_back({read, id, write});
  }
}

}  // namespace

void find_buffered_loads(const Graph& graph, EventId first, std::vector<BufferedLoad>& found) {
  for (EventId id = first; id < graph.size(); ++id) {
    const Event& write = graph[id];
    if (!write.writes || write.action.internal || write.porf.within(write.happens_before, graph.width())) continue;
    const Location& location = graph.location(write.action.location);
    for_each_thread(location.users & ~only(write.thread), [&](ThreadId thread) {
      for (EventId access = location.latest_of[thread]; access != kNoEvent && !graph[access].in(write.happens_before);
           access = graph[access].own_previous_on_location) {
        const Event& read = graph[access];
        if (read.index + 1 >= write.porf[thread] || !read.action.overlaps(write.action)) continue;
        if (!read.reads() || acquires(read.order) || read.action.op == Op::kOverwrite) continue;
        find_onward_writes(graph, access, id, found);
      }
    });
  }
}

}  // namespace fencepost::checker
