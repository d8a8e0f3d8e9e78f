// Runs the checked program through the engine's graph. Each thread is a fiber that stops at every action until the
// graph has an event for it.
#pragma once

#include <cstring>

#include "models/checker/engine/program.hpp"
#include "models/checker/runtime/execution/execution_snapshots.hpp"
#include "models/checker/runtime/execution/thread.hpp"

namespace fencepost::checker {

class Scheduler final : public Program {
 public:
  // The search calls these, outside any fiber.

  /// For when the search's assumptions have changed. The graph must be empty.
  void begin_pass();
  bool replay(const Graph& graph, EventId count) override;
  bool resume(const Graph& graph, EventId count, EventId unchanged) override;
  bool perform(const Graph& graph) override;
  bool perform_and_extend(Graph& graph) override;
  void retract(ThreadId id) override;

  /// Gives a suspended thread the result of an event, whether or not that is the action which it proposed.
  void apply(Thread& thread, EventId id);
  /// Runs it to its next action.
  void run(Thread& thread);

  // The running thread calls these.

  /// Starts its next action.
  Action& propose(Kind kind, Operation operation) {
    running_->operation = operation;
    running_->object = nullptr;
    Action& action = pending_[running_->id()].action;
    // Building it in place spares a copy that would stall on its narrow fields.
    std::memset(static_cast<void*>(&action), 0, sizeof action);
    action.kind = kind;
    return action;
  }
  /// Waits until that has been performed.
  void act();
  /// Leaves it at an action that is never performed.
  [[noreturn]] void abandon(Kind kind);

  /// Null outside the fibers.
  [[nodiscard]] Thread* running() const { return running_; }
  [[nodiscard]] ThreadSet started() const { return started_; }
  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] Action& pending_action(const Thread& thread) { return pending_[thread.id()].action; }
  [[nodiscard]] EventId performed_events() const { return cursor_; }
  /// While the threads are catching up with a graph, the event at which they will stop. Otherwise zero.
  [[nodiscard]] EventId replay_end() const { return end_; }
  /// Grows as long as no thread is in an endless loop.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  /// The state of the whole execution.
  template <class Archive>
  void transfer(Archive& archive, ThreadSet finished);

 private:
  void start(ThreadId id) override;
  void reset();
  void begin_run();
  bool catch_up(EventId count);
  void launch(Thread& thread);
  void switch_to(Thread& next);
  void suspend();
  void dispatch(Thread& me);
  bool deliver(Thread& thread, EventId id);
  bool step(Thread& thread, EventId id);
  bool review_round();
  [[nodiscard]] bool is_at_its_end(const Thread& thread) const;

  Thread* running_ = nullptr;
  Fiber own_fiber_;
  const Graph* graph_ = nullptr;
  Graph* extendable_ = nullptr;  // The same graph, during `perform_and_extend`.
  EventId cursor_ = 0;           // The next event to perform.
  EventId end_ = 0;
  std::uint64_t steps_ = 0;
  Thread* to_review_ = nullptr;     // It may just have ended a round of a loop.
  EventId overwritten_ = kNoEvent;  // The write whose place in memory the latest `perform` took.
  ExecutionSnapshots snapshots_;
};

}  // namespace fencepost::checker
