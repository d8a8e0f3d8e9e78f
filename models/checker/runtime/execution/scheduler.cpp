#include "models/checker/runtime/execution/scheduler.hpp"

#include <algorithm>

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/execution/archive.hpp"
#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

Runtime runtime;

namespace {

constexpr std::uint64_t kWorkOfEvent = 4;

bool is_action_of(const Event& event, const Action& b) {
  const Action& a = event.action;
  // An initial value that nobody reads may be whatever the stack last held.
  const bool same_start =
      a.initial == b.initial || !a.reads() || a.op == Op::kOverwrite || event.decision.source != kNoEvent;
  return a.kind == b.kind && a.location == b.location && a.operand == b.operand && a.expected == b.expected &&
         same_start && a.order == b.order && a.other == b.other;
}

// Others may now know any of the thread's blocks.
void publish(Thread& thread) {
  thread.arena.publish();
  thread.retries = false;
}

}  // namespace

template <class Archive>
void Scheduler::transfer(Archive& archive, ThreadSet finished) {
  archive.values(started_, cursor_);
  for_each_thread(started_ & ~finished, [&](ThreadId id) { archive.values(pending_[id]); });
  runtime.state.transfer(archive, started_, finished);
}
template void Scheduler::transfer(Archive<Transfer::kSave>&, ThreadSet);
template void Scheduler::transfer(Archive<Transfer::kLoad>&, ThreadSet);

void Scheduler::begin_pass() {
  snapshots_.clear();
  runtime.state.locations.use(*runtime.options.assumptions);
  runtime.loops.begin_pass();
}

void Scheduler::reset() {
  Archive<Transfer::kReset> archive;
  transfer(archive, 0);
  runtime.state.threads.make(0, {runtime.options.main_routine});
  snapshots_.clear();
  if (runtime.terms.is_crowded()) runtime.terms.clear();
  begin_run();
}

void Scheduler::begin_run() {
  ++steps_;
  to_review_ = nullptr;
  runtime.halts.begin_run();
  runtime.loops.begin_run();
}

void Scheduler::launch(Thread& thread) {
  const ThreadId id = thread.id();
  Archive<Transfer::kReset> archive;
  thread.transfer(archive, false);
  thread.fiber.reset(id, run_thread, thread.handle.stack_size);
  thread.context = graph_->spawn_of(id);
  thread.accessor.happens_before = &graph_->context(id, kNoEvent).happens_before;
  choose_path(thread);
  started_ |= only(id);
  pending_[id].round = {};
}

void Scheduler::run(Thread& thread) {
  running_ = &thread;
  fencepost_caller = &thread.caller;
  own_fiber_.switch_to(thread.fiber);
}

void Scheduler::switch_to(Thread& next) {
  fencepost_caller = &next.caller;
  std::exchange(running_, &next)->fiber.switch_to(next.fiber);
}

void Scheduler::suspend() { std::exchange(running_, nullptr)->fiber.switch_to(own_fiber_); }

void Scheduler::abandon(Kind kind) {
  ++steps_;
  pending_[running_->id()].action.kind = kind;
  pending_[running_->id()].round = {};
  suspend();
  __builtin_unreachable();
}

void Scheduler::act() {
  Thread& me = *running_;
  if (runtime.options.what_if) return suspend();
  runtime.loops.check_bounds(me);
  if (runtime.options.observer != nullptr) runtime.options.observer->arrived(me);
  // Only a thread with a past can have gone round a loop, and only at its end does the engine care.
  if ((me.window.start < me.performed() || me.sleeps_at_once) && is_at_its_end(me)) {
    to_review_ = &me;
    return suspend();
  }
  if (extendable_ != nullptr) {
    const Action& action = pending_[me.id()].action;
    if (action.kind == Kind::kSpawn || (action.kind == Kind::kJoin && graph_->can_join(action.other))) {
      extendable_->push(me.id(), action, {});
      return apply(me, graph_->size() - 1);
    }
  }
  dispatch(me);
}

bool Scheduler::is_at_its_end(const Thread& thread) const {
  return thread.context == graph_->latest(thread.id()) && can_be_in_round(pending_[thread.id()].action) &&
         graph_->parked_at(thread.id()) == kNoEvent;
}

// Performs the graph's next events without leaving the fibers, for as long as nothing needs that.
void Scheduler::dispatch(Thread& me) {
  while (cursor_ < end_) {
    const Event& event = (*graph_)[cursor_];
    if (event.parked) {
      ++cursor_;
      continue;
    }
    Thread& next = runtime.state.threads[event.thread];
    if ((started_ & only(event.thread)) == 0) {
      launch(next);
      return switch_to(next);
    }
    if (runtime.loops.needs_snapshot(next) || !deliver(next, cursor_)) break;
    if (event.action.kind == Kind::kFinish) continue;
    if (&next != &me) switch_to(next);
    return;
  }
  suspend();
}

inline bool Scheduler::deliver(Thread& thread, EventId id) {
  if (!is_action_of((*graph_)[id], pending_[thread.id()].action)) {
    runtime.halts.report_divergence(thread);
    return false;
  }
  apply(thread, id);
  return true;
}

void Scheduler::apply(Thread& thread, EventId id) {
  const Event& event = (*graph_)[id];
  ++steps_;
  runtime.state.work += kWorkOfEvent;
  cursor_ = id + 1;
  runtime.loops.note_visit(thread);
  thread.sites.push_back(thread.site());
  thread.context = id;
  ++thread.accessor.epoch;
  thread.accessor.happens_before = &event.happens_before;
  thread.result.succeeded = event.writes;
  thread.result.variant = event.decision.variant;
  pending_[event.thread].round = {};
  if (event.action.reads()) thread.result.value = graph_->value_read(event);
  if (event.writes) {
    Locations::store(*thread.object, *graph_, id);
    if (runtime.loops.watches_any()) share_with_snapshots(*thread.object);
    publish(thread);
  } else if (event.action.op == Op::kCas) {
    thread.retries = true;
  } else if (event.action.kind == Kind::kSpawn) {
    runtime.state.threads.note_spawn(event.action.other);
    publish(thread);
  } else if (event.action.kind == Kind::kJoin) {
    runtime.state.threads.note_join(event.action.other);
  }
  follow_event(thread, event);
}

// Performs one event from outside the fibers, where alone a thread's stack can be copied.
bool Scheduler::step(Thread& thread, EventId id) {
  if (runtime.loops.needs_snapshot(thread)) {
    take_snapshot(thread);
  } else if (thread.window.watched) {
    thread.window.begin_at(thread.performed());
  }
  choose_path(thread);
  if (!deliver(thread, id)) return false;
  if ((*graph_)[id].action.kind != Kind::kFinish) run(thread);
  return !runtime.halts.halted();
}

// Returns false if a thread is in a loop that was not being watched. The execution must then be run again.
bool Scheduler::review_round() {
  Thread* const thread = std::exchange(to_review_, nullptr);
  if (thread == nullptr) return true;
  const std::optional<Round> round = runtime.loops.review(*thread);
  if (round) pending_[thread->id()].round = *round;
  return round.has_value();
}

bool Scheduler::replay(const Graph& graph, EventId count) {
  graph_ = &graph;
  reset();
  return catch_up(count);
}

bool Scheduler::resume(const Graph& graph, EventId count, EventId unchanged) {
  graph_ = &graph;
  if (!runtime.terms.is_crowded() && snapshots_.restore(std::min(count, unchanged))) {
    begin_run();
  } else {
    reset();
  }
  const bool caught_up = catch_up(count);
  snapshots_.enable();
  return caught_up;
}

bool Scheduler::catch_up(EventId count) {
  end_ = count;
  while (cursor_ < count && !runtime.halts.halted()) {
    const Event& event = (*graph_)[cursor_];
    Thread& thread = runtime.state.threads[event.thread];
    if (event.parked) {
      ++cursor_;
    } else if ((started_ & only(event.thread)) == 0) {
      launch(thread);
      run(thread);
    } else {
      step(thread, cursor_);
    }
    if (!review_round()) reset();
  }
  end_ = 0;
  return !runtime.halts.halted();
}

void Scheduler::start(ThreadId id) {
  runtime.state.shadow.begin_tentative(false);
  launch(runtime.state.threads[id]);
  run(runtime.state.threads[id]);
}

bool Scheduler::perform(const Graph& graph) {
  const EventId id = graph.size() - 1;
  Thread& thread = runtime.state.threads[graph[id].thread];
  for (;;) {
    if (next(thread.id()).action.kind == Kind::kHalt) return false;
    if (graph[id].accesses() || graph[id].kind() == Kind::kWake) snapshots_.offer(graph, runtime.state.work);
    if (thread.object != nullptr) overwritten_ = thread.object->stored_by;
    runtime.state.shadow.begin_tentative(runtime.loops.needs_snapshot(thread));
    if (!step(thread, id)) return false;
    if (review_round()) return true;
    if (!replay(graph, id)) return false;
  }
}

// No round ends at or straight after such an event, so there is none to review.
bool Scheduler::perform_and_extend(Graph& graph) {
  Thread& thread = runtime.state.threads[graph.back().thread];
  if (next(thread.id()).action.kind == Kind::kHalt) return false;
  runtime.state.shadow.begin_tentative(false);
  extendable_ = &graph;
  const bool performed = step(thread, graph.size() - 1);
  extendable_ = nullptr;
  return performed;
}

// The event only read, or wrote the value that was there.
void Scheduler::retract(ThreadId id) {
  Thread& thread = runtime.state.threads[id];
  rewind(thread, thread.window.snapshot(thread.performed() - 1));
  thread.sites.pop_back();
  thread.history.forget_after(thread.performed());
  thread.object->stored_by = overwritten_;
  runtime.state.shadow.take_back();
  pending_[id].round = {};
  cursor_ = graph_->size() - 1;
}

}  // namespace fencepost::checker
