// x86-64 and sequential consistency, as a machine that tries to run a graph. Each thread issues its events in order.
// A store waits in the thread's buffer until it commits to memory; without store buffers it commits as it is issued.
// The graph fixes what each read sees and the order of commits, so taking any possible step never does harm.
#include <array>

#include "models/checker/engine/memory_model.hpp"

namespace fencepost::checker {
namespace {

class Machine {
 public:
  Machine(const Graph& graph, EventId first, bool store_buffers)
      : graph_(graph), first_(first), store_buffers_(store_buffers) {
    for_each_thread(graph.spawned(), [&](ThreadId thread) {
      const std::vector<EventId>& events = graph.events_of(thread);
      std::size_t done = events.size();
      while (done > 0 && events[done - 1] >= first) --done;
      issued_[thread] = committed_[thread] = done;
    });
  }

  bool runs() {
    ThreadSet running = graph_.spawned();
    for (bool progress = true; progress;) {
      progress = false;
      for_each_thread(running, [&](ThreadId thread) {
        while (commit(thread) || issue(thread)) progress = true;
        if (committed_[thread] == graph_.events_of(thread).size()) running &= ~only(thread);
      });
    }
    return running == 0;
  }

 private:
  [[nodiscard]] bool is_issued(const Event& event) const {
    return static_cast<std::size_t>(event.index) < issued_[event.thread];
  }
  [[nodiscard]] bool is_committed(EventId id) const {
    return id == kNoEvent || static_cast<std::size_t>(graph_[id].index) < committed_[graph_[id].thread];
  }

  // Compilers emit a plain move for these, and nothing at all for a fence below seq_cst.
  [[nodiscard]] bool passes_the_buffer(const Event& event) const {
    if (!store_buffers_ || event.action.internal) return false;
    // A notification that finds no waiter is a load too.
    if (event.kind() == Kind::kLoad || event.kind() == Kind::kNotify) return true;
    const bool is_store = event.kind() == Kind::kStore || event.action.op == Op::kOverwrite;
    return (is_store || event.kind() == Kind::kFence) && event.order != Order::kSeqCst;
  }

  // A write replaces its predecessor, so every read of that one must be over.
  [[nodiscard]] bool can_commit(const Event& write) const {
    const Location& location = graph_.location(write.action.location);
    if (!is_committed(Graph::write_at(location, write.mo_index - 1))) return false;
    for (EventId id = location.latest; id >= first_; id = graph_[id].previous_on_location) {
      const Event& read = graph_[id];
      if (read.writes || is_issued(read) || !read.action.overlaps(write.action)) continue;
      if (graph_.mo_index_reached(read) < write.mo_index) return false;
    }
    return true;
  }

  bool commit(ThreadId thread) {
    if (committed_[thread] == issued_[thread]) return false;
    const Event& event = graph_[graph_.events_of(thread)[committed_[thread]]];
    if (event.writes && !can_commit(event)) return false;
    ++committed_[thread];
    return true;
  }

  bool issue(ThreadId thread) {
    const std::vector<EventId>& events = graph_.events_of(thread);
    if (issued_[thread] == events.size()) return false;
    const Event& event = graph_[events[issued_[thread]]];
    if (event.index == 0 && thread != 0 && !is_committed(graph_.spawn_of(thread))) return false;
    if (event.kind() == Kind::kJoin && !is_committed(graph_.latest(event.action.other))) return false;
    const bool buffered = passes_the_buffer(event);
    if (event.reads() && !event.writes && !is_committed(event.decision.source) &&
        graph_[event.decision.source].thread != thread) {
      return false;
    }
    if (!buffered) {
      if (committed_[thread] != issued_[thread] || (event.writes && !can_commit(event))) return false;
      ++committed_[thread];
    }
    ++issued_[thread];
    return true;
  }

  const Graph& graph_;
  EventId first_;
  bool store_buffers_;
  std::array<std::size_t, kMaxThreads> issued_;
  std::array<std::size_t, kMaxThreads> committed_;
};

}  // namespace

bool machine_can_run(const Graph& graph, EventId first, bool store_buffers) {
  return Machine(graph, first, store_buffers).runs();
}

}  // namespace fencepost::checker
