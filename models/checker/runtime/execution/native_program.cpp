// Running threads through a graph.
#include "models/checker/runtime/execution/native_program.hpp"

#include <algorithm>
#include <bit>
#include <climits>

#include "models/checker/engine/memory_model.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {

NativeProgram program;
Caller* fencepost_caller = nullptr;

namespace {

bool is_action_of(const Event& event, const Action& b) {
  const Action& a = event.action;
  // An initial value that nobody reads may be whatever the stack last held.
  const bool same_start =
      a.initial == b.initial || !a.reads() || a.op == Op::kOverwrite || event.decision.source != kNoEvent;
  return a.kind == b.kind && a.location == b.location && a.operand == b.operand && a.expected == b.expected &&
         same_start && a.order == b.order && a.other == b.other;
}

}  // namespace

void NativeProgram::prepare(const Settings& settings, Lessons& lessons, void* (*main_routine)(void*)) {
  settings_ = &settings;
  lessons_ = &lessons;
  main_routine_ = main_routine;
  for (std::size_t id = 0; id < threads.size(); ++id) threads[id].accessor.thread = static_cast<ThreadId>(id);
  snapshot.take(!settings.under_debugger);
}

void NativeProgram::begin_pass() {
  savepoints_.clear();
  locations.use(*lessons_);
  bounded_loops_.assign(lessons_->bounded_loops.begin(), lessons_->bounded_loops.end());
}

void NativeProgram::reset() {
  snapshot.restore();
  shadow.clear();
  locations.begin_execution();
  output.clear();
  errors.clear();
  exit_handlers.clear();
  key_destructors.assign(runs_main ? 0 : PTHREAD_KEYS_MAX, nullptr);  // A running process has keys already.
  reusable.clear();
  wake_counts.calls = 0;
  missed_a_deadline = random_is_seeded = concurrent_ = saves_ = false;
  savepoints_.clear();
  work_ = started_ = clock_readers = 0;
  made_ = spawned_ = unjoined_ = only(0);
  cursor_ = 0;
  threads[0].routine = main_routine_;
  threads[0].detached = threads[0].joined = false;
  begin_run();
}

void NativeProgram::begin_run() {
  ++steps;
  halted_ = is_overdue = false;
  halt.fault = FaultKind::kNone;
  halt.gap = Gap::Cause::kNone;
  to_review_ = nullptr;
}

void NativeProgram::launch(Thread& thread) {
  const ThreadId id = thread.id();
  started_ |= only(id);
  pending_[id].round = {};
  thread.fiber.reset(id, run_thread);
  thread.context = graph_->spawn_of(id);
  thread.accessor.date = 0;
  thread.accessor.happens_before = &graph_->context(id, kNoEvent).happens_before;
  thread.next_cas_is_weak = thread.sleeps_at_once = thread.deferred = false;
  thread.children = 0;
  thread.stalling = 0;
  thread.replayed_plainly = -1;
  thread.arena.reset(id);
  thread.stretch.begin_at(0);
  thread.sites.clear();
  thread.clock.reset();
  thread.volatile_access.size = 0;
  thread.destructors.clear();
  thread.specific.clear();
  update_care(thread);
}

ThreadId NativeProgram::make_child(void* (*routine)(void*), void* argument) {
  if (self->children == self->child_ids.size()) {
    const std::size_t index = lessons_->threads.add({self->id(), self->children});
    if (index + 1 == kMaxThreads) give_up(Gap::Cause::kLimit, "the program starts more than 63 threads");
    self->child_ids.push_back(static_cast<ThreadId>(index + 1));
  }
  Thread& child = threads[self->child_ids[self->children++]];
  child.routine = routine;
  child.argument = argument;
  child.detached = child.joined = false;
  made_ |= only(child.id());
  return child.id();
}

void NativeProgram::run(Thread& thread) {
  self = &thread;
  fencepost_caller = &thread.caller;
  scheduler_.switch_to(thread.fiber);
}

void NativeProgram::switch_to(Thread& next) {
  Thread& me = *self;
  self = &next;
  fencepost_caller = &next.caller;
  me.fiber.switch_to(next.fiber);
}

void NativeProgram::suspend() { std::exchange(self, nullptr)->fiber.switch_to(scheduler_); }

void NativeProgram::act() {
  Thread& me = *self;
  if (purpose == Purpose::kWhatIf) return suspend();
  if (me.performed() >= kMaxEventsPerThread || me.stalling >= kPatience || !bounded_loops_.empty()) {
    check_bounds();
  }
  if (observer != nullptr) observer->arrived(me);
  // Only a thread with a past can have gone round a loop, and only at its end does the engine care.
  if ((me.stretch.start < me.performed() || me.sleeps_at_once) && !me.deferred && is_at_its_end(me)) {
    to_review_ = &me;
    return suspend();
  }
  if (extending_) {
    const Action& action = pending_[me.id()].action;
    if (action.kind == Kind::kSpawn || (action.kind == Kind::kJoin && graph_->can_join(action.other))) {
      extendable->push(me.id(), action, {});
      return apply(me, graph_->back(), graph_->size() - 1);
    }
  }
  dispatch(me);
}

bool NativeProgram::is_at_its_end(const Thread& thread) const {
  const Kind kind = pending_[thread.id()].action.kind;
  return thread.context == graph_->latest(thread.id()) &&
         (kind <= Kind::kFence || kind == Kind::kWait || kind == Kind::kWake) &&
         graph_->parked_at(thread.id()) == kNoEvent;
}

// Performs the graph's next events without going back to the scheduler, for as long as nothing needs it.
void NativeProgram::dispatch(Thread& me) {
  while (cursor_ < end_) {
    const Event& event = (*graph_)[cursor_];
    if (event.parked) {
      ++cursor_;
      continue;
    }
    Thread& next = threads[event.thread];
    if ((started_ & only(event.thread)) == 0) {
      launch(next);
      return switch_to(next);
    }
    if (needs_checkpoint(next) || !deliver(next, cursor_)) break;
    if (event.action.kind == Kind::kFinish) continue;
    if (&next != &me) switch_to(next);
    return;
  }
  suspend();
}

bool NativeProgram::is_in_watched_loop(Thread& thread) {
  if (thread.deferred) return false;
  if (!thread.stretch.watched) {
    if (!watched(thread.site())) return false;
    if (thread.replayed_plainly < 0) thread.replayed_plainly = Rounds::earliest_start(*graph_, thread.id(), end_);
    if (thread.performed() < thread.replayed_plainly) return false;
  }
  return Rounds::can_be_in_round(pending_[thread.id()].action);
}

inline bool NativeProgram::deliver(Thread& thread, EventId id) {
  const Event& event = (*graph_)[id];
  if (!is_action_of(event, pending_[event.thread].action)) {
    report_divergence(thread);
    return false;
  }
  apply(thread, event, id);
  return true;
}

void NativeProgram::apply(Thread& thread, const Event& event, EventId id) {
  ++steps;
  work_ += kWorkOfEvent;
  cursor_ = id + 1;
  thread.sites.push_back(thread.site());
  thread.context = id;
  ++thread.accessor.date;
  thread.accessor.happens_before = &event.happens_before;
  thread.succeeded = event.writes;
  thread.variant = event.decision.variant;
  pending_[event.thread].round = {};
  if (event.action.reads()) thread.value = graph_->value_read(event);
  if (event.writes) {
    Locations::store(*thread.object, *graph_, id);
    if (watches_any_) share_with_checkpoints(*thread.object);
    thread.arena.publish();
  } else if (event.action.op == Op::kCas) {
    thread.arena.retries = true;
  }
  if (event.action.kind == Kind::kWake || (event.action.weak && event.decision.variant == kSpurious)) {
    thread.stalling += kSpuriousStep;
  } else if (thread.stalling != 0 && event.reads()) {
    const EventId source = event.decision.source;
    const bool news = source != kNoEvent && !(*graph_)[source].in(graph_->context(event.thread, event.previous).causes);
    if (news || (event.writes && event.action.weak)) thread.stalling = 0;
  }
  if (end_ == 0 && event.action.kind == Kind::kLoad && event.decision.source != newest_source(*graph_, event.action))
    ++thread.stalling;
  if (event.action.kind == Kind::kSpawn) {
    spawned_ |= only(event.action.other);
    unjoined_ |= only(event.action.other);
    thread.arena.publish();
    update_concurrency();
  } else if (event.action.kind == Kind::kJoin) {
    unjoined_ &= ~only(event.action.other);
    update_concurrency();
  }
  if (const int start = Rounds::start_after(*graph_, event, thread.stretch.start); start != thread.stretch.start) {
    thread.stretch.start = start;
    if (thread.stretch.watched && start == thread.performed()) {
      thread.stretch.begin_at(start);
      update_care(thread);
    }
  }
  if (thread.stretch.watched && event.writes && event.action.internal) Rounds::check_unlock(thread);
}

void NativeProgram::update_concurrency() { concurrent_ = !std::has_single_bit(unjoined_); }

// Performs one event from the scheduler, which alone can copy the thread's stack.
bool NativeProgram::step(Thread& thread, EventId id) {
  if (needs_checkpoint(thread)) {
    take_checkpoint(thread);
  } else if (thread.stretch.watched) {
    thread.stretch.begin_at(thread.performed());
  }
  update_care(thread);
  if (!deliver(thread, id)) return false;
  if ((*graph_)[id].action.kind != Kind::kFinish) run(thread);
  return !halted_;
}

// Returns false if the thread is in a loop that was not being watched. It will be from now on.
bool NativeProgram::review(Thread& thread) {
  to_review_ = nullptr;
  const int earlier = Rounds::earlier_visit(thread, thread.performed());
  if (const int first = Rounds::first_needed(thread, earlier); first >= 0) {
    watches_any_ = true;
    const bool covered = thread.stretch.watched && thread.stretch.first_watched <= first;
    if (!covered && !std::exchange(watched(thread.sites[static_cast<std::size_t>(first)]), true)) return false;
  }
  pending_[thread.id()].round = Rounds::find(thread, earlier);
  return true;
}

bool NativeProgram::replay(const Graph& graph, EventId count) {
  graph_ = &graph;
  reset();
  return catch_up(count);
}

bool NativeProgram::resume(const Graph& graph, EventId count, EventId unchanged) {
  graph_ = &graph;
  if (savepoints_.restore(std::min(count, unchanged))) {
    begin_run();
    for_each_thread(started_, [&](ThreadId id) { threads[id].replayed_plainly = -1; });
  } else {
    reset();
  }
  const bool caught_up = catch_up(count);
  saves_ = true;
  return caught_up;
}

bool NativeProgram::catch_up(EventId count) {
  const Graph& graph = *graph_;
  end_ = count;
  while (cursor_ < count && !halted_) {
    const Event& event = graph[cursor_];
    Thread& thread = threads[event.thread];
    if (event.parked) {
      ++cursor_;
    } else if ((started_ & only(event.thread)) == 0) {
      launch(thread);
      run(thread);
    } else {
      step(thread, cursor_);
    }
    if (to_review_ != nullptr && !review(*to_review_)) reset();
  }
  end_ = 0;
  return !halted_;
}

void NativeProgram::start(ThreadId id) {
  shadow.begin_tentative(false);
  launch(threads[id]);
  run(threads[id]);
}

bool NativeProgram::perform(const Graph& graph) {
  for (;;) {
    const EventId id = graph.size() - 1;
    Thread& thread = threads[graph[id].thread];
    if (next(thread.id()).action.kind == Kind::kHalt) return false;
    if (saves_ && (graph[id].accesses() || graph[id].kind() == Kind::kWake)) savepoints_.offer(graph, work_);
    thread.replayed_plainly = 0;
    last_object_ = thread.object;
    if (last_object_ != nullptr) overwritten_ = last_object_->stored_by;
    shadow.begin_tentative(needs_checkpoint(thread));
    extending_ = extendable == &graph && (graph[id].kind() == Kind::kSpawn || graph[id].kind() == Kind::kJoin);
    const bool stepped = step(thread, id);
    extending_ = false;
    if (!stepped) return false;
    if (to_review_ == nullptr || review(thread)) return true;
    if (!replay(graph, id)) return false;
  }
}

void NativeProgram::retract(ThreadId id) {
  Thread& thread = threads[id];
  const Event& event = graph_->back();
  shadow.take_back();
  last_object_->stored_by = overwritten_;
  thread.object = last_object_;
  thread.context = event.previous != kNoEvent ? event.previous : graph_->spawn_of(id);
  --thread.accessor.date;
  thread.sites.pop_back();
  thread.clock.forget_after(thread.performed());
  if (event.decision.variant == kSpurious) thread.stalling -= kSpuriousStep;
  thread.next_cas_is_weak = false;
  rewind(thread, thread.stretch.checkpoint(thread.performed()));
  pending_[id] = {event.action, {}};
  cursor_ = graph_->size() - 1;
}

}  // namespace fencepost::checker
