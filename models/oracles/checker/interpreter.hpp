// Runs a script for the checker's engine, with no fibers. Thread 0 starts the script's threads and joins them.
#pragma once

#include <optional>
#include <vector>

#include "models/checker/engine/ending.hpp"
#include "models/checker/engine/explorer.hpp"
#include "models/oracles/checker/behaviours.hpp"
#include "models/oracles/checker/script.hpp"

namespace fencepost::testing::checker {

namespace engine = fencepost::checker;

class Interpreter final : public engine::Program {
 public:
  /// `retracts`: rounds that could be taken back are offered as such.
  Interpreter(const Script& script, bool retracts) : script_(script), retracts_(retracts) {}

  /// How many idle wakes to run rather than cut, as the runtime learns from Ending::spare_notifications.
  int kept_wakes = 0;
  int spare_notifications = 0;

  bool replay(const engine::Graph& graph, engine::EventId count) override {
    started_ = 0;
    main_steps_ = 0;
    threads_.clear();
    for (const Routine& routine : script_.threads) threads_.push_back({Cursor(routine)});
    for (engine::EventId id = 0; id < count; ++id) {
      if (!graph[id].parked && !apply(graph, graph[id])) return false;
    }
    return true;
  }

  bool perform(const engine::Graph& graph) override { return graph.size() < kMostEvents && apply(graph, graph.back()); }

  void retract(engine::ThreadId thread) override {
    threads_[thread - 1U] = *before_;
    start(thread);
  }

  /// Adds how a run ended to `found`.
  void judge(const engine::Graph& graph, engine::Run run, Behaviours& found) {
    if (run == engine::Run::kHalted) {
      found.faults.insert(graph.size() < kMostEvents ? "an action that the script did not ask for" : "an endless run");
    }
    if (run != engine::Run::kEnded) return;
    const engine::Ending ending = classify(graph, *this);
    spare_notifications = std::max(spare_notifications, ending.spare_notifications);
    if (ending.type == engine::Ending::kDeadlock) found.faults.insert("deadlock");
    if (ending.type == engine::Ending::kLivelock) found.faults.insert("livelock");
    if (ending.type != engine::Ending::kComplete) return;
    Memory memory{};
    for (engine::LocationId place = 0; place < std::min(kVariables, graph.location_count()); ++place) {
      for (const engine::EventId write : graph.location(place).writes)
        memory[place] = static_cast<int>(graph[write].value);
    }
    std::vector<Cursor> cursors;
    cursors.reserve(threads_.size());
    for (const Thread& thread : threads_) cursors.push_back(thread.cursor);
    ++found.outcomes[outcome_of(cursors, memory)];
  }

 private:
  static constexpr engine::EventId kMostEvents = 30000;

  struct Thread {
    Cursor cursor;
    bool asleep = false;
    std::optional<Cursor> round_start{};
    std::uint16_t round_length = 0;
    bool round_locks = false;
    bool round_wakes = false;
    int rounds = 0;
  };

  void start(engine::ThreadId thread) override {
    started_ |= engine::only(thread);
    pending_[thread] = {thread == 0 ? main_action() : action_of(threads_[thread - 1U]), {}};
  }

  bool apply(const engine::Graph& graph, const engine::Event& event) {
    const engine::Action& asked = next(event.thread).action;
    if (asked.kind != event.action.kind || asked.location != event.action.location ||
        asked.operand != event.action.operand || asked.expected != event.action.expected) {
      return false;
    }
    if (event.thread == 0) ++main_steps_;
    if (event.thread == 0 || asked.kind == engine::Kind::kFinish) return start(event.thread), true;

    Thread& thread = threads_[event.thread - 1U];
    before_ = thread;
    if (thread.cursor.next().opens_round) {
      const bool again = thread.round_start && thread.round_start->same_place(thread.cursor);
      thread = {.cursor = thread.cursor, .round_start = thread.cursor, .rounds = again ? thread.rounds + 1 : 1};
    }
    ++thread.round_length;
    thread.round_locks |= event.writes && asked.internal;
    thread.round_wakes |= asked.kind == engine::Kind::kWake;
    thread.asleep = asked.kind == engine::Kind::kWake && event.decision.variant == engine::kStaysAsleep;
    if (!thread.asleep)
      thread.cursor.advance(event.reads() ? static_cast<int>(graph.value_read(event)) : 0, event.writes);
    start(event.thread);
    pending_[event.thread].round = round_of(thread, event);
    return true;
  }

  [[nodiscard]] engine::Round round_of(const Thread& thread, const engine::Event& last) const {
    if (thread.asleep || !thread.round_start || !thread.round_start->same_place(thread.cursor)) return {};
    // Such rounds can use up a notification, or make a try_lock fail.
    if (thread.round_wakes && thread.rounds <= kept_wakes) return {};
    if (thread.round_locks && thread.rounds <= script_.lone_attempts) return {};
    engine::Round round{.type = engine::Round::kIdle,
                        .retractable = retracts_ && last.reads() && !thread.round_locks,
                        .length = thread.round_length};
    if (thread.round_start->same_state(thread.cursor)) return round;
    round.type = engine::Round::kSuperseded;
    ++round.length;
    return thread.cursor.next().supersedes ? round : engine::Round{};
  }

  [[nodiscard]] engine::Action main_action() const {
    const std::size_t count = threads_.size();
    if (main_steps_ >= 2 * count) return {.kind = engine::Kind::kFinish};
    return {.kind = main_steps_ < count ? engine::Kind::kSpawn : engine::Kind::kJoin,
            .other = static_cast<engine::ThreadId>(main_steps_ % count + 1)};
  }

  static engine::Action action_of(const Thread& thread) {
    using enum engine::Kind;
    using engine::Op;
    if (thread.cursor.finished() || thread.asleep) return {.kind = thread.asleep ? kSleep : kFinish};
    const Instruction& next = thread.cursor.next();
    const auto as = [&](engine::Kind kind, Op op = Op::kExchange, std::optional<int> operand = {}) {
      return engine::Action{.operand = static_cast<engine::Value>(operand.value_or(thread.cursor.operand())),
                            .expected = static_cast<engine::Value>(thread.cursor.expected()),
                            .location = next.place,
                            .kind = kind,
                            .op = op,
                            .order = next.order,
                            .failure = next.failure,
                            .size = sizeof(int),
                            .weak = next.weak,
                            .blocks = next.blocks(),
                            .internal = next.accesses() && next.place >= kVariables,
                            .all = next.code == Code::kNotifyAll};
    };
    switch (next.code) {
      case Code::kLoad:
        return as(kLoad);
      case Code::kStore:
      case Code::kUnlock:
        return as(kStore);
      case Code::kExchange:
        return as(kUpdate);
      case Code::kAdd:
        return as(kUpdate, Op::kAdd);
      case Code::kCas:
        return as(kUpdate, Op::kCas);
      case Code::kLock:
      case Code::kTryLock:
        return as(kUpdate, Op::kCas, 1);
      case Code::kPost:
        return as(kUpdate, Op::kAdd, 1);
      case Code::kTake:
      case Code::kTryTake:
        return as(kUpdate, Op::kTakePermit);
      case Code::kFence:
        return as(kFence);
      case Code::kBeginWait:
        return as(kWait);
      case Code::kWake:
        return as(kWake);
      default:
        return as(kNotify);
    }
  }

  const Script& script_;
  bool retracts_;
  std::vector<Thread> threads_;
  std::optional<Thread> before_;
  std::size_t main_steps_ = 0;
};

/// One pass of the explorer. `after_run` may split the search, or forget what has been found.
template <class AfterRun>
Behaviours explore_once(Interpreter& program, Model model, AfterRun after_run) {
  Behaviours found;
  engine::Graph graph;
  engine::Explorer explorer(program, graph, model);
  while (explorer.next_branch()) {
    program.judge(graph, explorer.run(), found);
    if (!after_run(explorer, found)) break;
  }
  return found;
}

/// Nothing, if a pass takes more than `budget` runs.
inline std::optional<Behaviours> explore(Interpreter& program, Model model, std::size_t budget) {
  for (;; program.kept_wakes = program.spare_notifications) {
    std::size_t runs = 0;
    Behaviours found = explore_once(program, model, [&](engine::Explorer&, Behaviours&) { return ++runs < budget; });
    if (runs == budget) return std::nullopt;
    if (program.spare_notifications <= program.kept_wakes) return found;
  }
}

}  // namespace fencepost::testing::checker
