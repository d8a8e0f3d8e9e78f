// Takes a program and its graph forward together, one event at a time. Exhaustive search, sampling and replay differ
// only in which of the steps offered here they take.
#pragma once

#include <cstdint>

#include "models/checker/engine/graph.hpp"
#include "models/checker/engine/memory_model.hpp"
#include "models/checker/engine/program.hpp"

namespace fencepost::checker {

/// How running a branch ended.
enum class Run : std::uint8_t {
  kEnded,      ///< No thread can take a step. `classify` says what that means.
  kAbandoned,  ///< The branch holds nothing that others do not.
  kHalted,     ///< By the program.
};

enum class Performed : std::uint8_t {
  kKept,
  kParked,     ///< The read saw the newest write, and that only sent its thread round a loop. It waits for another.
  kRetracted,  ///< Likewise, but with an older write or a spurious failure. The graph is as it was before.
  kHalted,
};

class Stepper {
 public:
  Stepper(Program& program, Graph& graph, Model model) : program(program), graph(graph), model_(model) {}

  /// Whether the thread's action can be added, leaving aside the round that it may have ended.
  bool can_step(ThreadId thread, const Action& action) {
    if (action.accesses()) {
      graph.declare(action.location);
      const EventId park = graph.parked_at(thread);
      return park == kNoEvent || has_write_since(graph.location(action.location), park);
    }
    if (action.kind == Kind::kJoin) return graph.can_join(action.other);
    return action.kind != Kind::kSleep && action.kind != Kind::kCut;
  }

  /// Calls `offer` with each decision that coherence allows, newest write first. An update
  /// that would read a write which another has consumed goes to `clash` instead. Returns whether the maximal decision
  /// is to park, in which case it is not offered.
  template <class Offer, class Clash>
  bool for_each_decision(ThreadId thread, const Action& action, Offer offer, Clash clash) const {
    if (!action.accesses()) {
      if (action.kind == Kind::kWake) offer(Decision{.variant = 1});
      offer(Decision{});
      return false;
    }
    const Location& location = graph.location(action.location);
    const int oldest = oldest_visible(graph, action, graph.context(thread).happens_before, thread);
    const EventId park = graph.parked_at(thread);
    bool parks = false;
    bool newest = true;
    for (auto mo_index = static_cast<int>(location.writes.size()); mo_index >= oldest; --mo_index) {
      const EventId source = Graph::write_at(location, mo_index);
      if (!can_read(graph, action, source)) continue;
      const Effect::Type effect =
          action.kind == Kind::kStore ? Effect::kWrites : effect_of(action, graph.value_of(source, action)).type;
      if (effect == Effect::kBlocks || (park != kNoEvent && source < park)) {
        parks |= newest;
      } else if (effect == Effect::kReads) {
        offer(Decision{source});
      } else {
        if (!is_consumed(graph, location, mo_index)) {
          offer(Decision{source});
        } else if (action.kind == Kind::kUpdate) {
          clash(source);
        }
        if (action.weak) offer(Decision{source, kSpurious});
      }
      newest = false;
    }
    return parks;
  }

  /// Parks a thread whose maximal decision is to wait. It stays in the round that it was already parked in.
  void park(ThreadId thread, const Action& action) {
    const EventId earlier = graph.parked_at(thread);
    graph.park(thread, action, {.round = earlier == kNoEvent ? Round{} : graph[earlier].decision.round});
  }

  /// Adds an event, unless that makes the graph inconsistent.
  bool add(ThreadId thread, const Action& action, const Decision& decision) {
    graph.push(thread, action, decision);
    if (model_.allows_last(graph)) return true;
    graph.pop();
    return false;
  }

  /// Lets the program perform the event just added.
  Performed perform() {
    if (!program.perform(graph)) return Performed::kHalted;
    const Event& event = graph.back();
    if (!event.reads()) return Performed::kKept;
    const ThreadId thread = event.thread;
    Decision decision = event.decision;
    decision.round = program.next(thread).round;
    if (decision.round.type == Round::kNone || !decision.round.retractable) return Performed::kKept;

    const Action action = event.action;
    program.retract(thread);
    graph.pop();
    if (decision.variant == kSpurious || decision.source != newest_source(graph, action)) return Performed::kRetracted;
    graph.park(thread, action, decision);
    return Performed::kParked;
  }

  Program& program;
  Graph& graph;

 private:
  [[nodiscard]] bool has_write_since(const Location& location, EventId since) const {
    EventId id = location.latest;
    while (id > since && !graph[id].writes) id = graph[id].previous_on_location;
    return id > since;
  }

  MemoryModel model_;
};

}  // namespace fencepost::checker
