#include "models/checker/runtime/search/tracer.hpp"

#include <unwind.h>

#include <algorithm>

#include "models/checker/engine/ending.hpp"
#include "models/checker/engine/memory_model.hpp"
#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

#if defined(__x86_64__)
constexpr int kFramePointerColumn = 6;
#else
constexpr int kFramePointerColumn = 29;
#endif

EventId notification_for(const Graph& graph, EventId wake) {
  EventId wait = wake;
  while (graph[wait].kind() != Kind::kWait) wait = graph[wait].previous;
  // The graph's order is only one of those in which the execution could run.
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& notify = graph[id];
    if (notify.kind() != Kind::kNotify || notify.action.location != graph[wake].action.location) continue;
    if (!notify.in(graph[wait].porf) && !graph[wake].in(notify.porf)) return id;
  }
  return kNoEvent;
}

Operation outcome_of(const Graph& graph, EventId id, Operation proposed) {
  const Event& event = graph[id];
  if (proposed == Operation::kCas && !event.writes) {
    return event.decision.variant == kSpurious ? Operation::kSpuriousCasFailure : Operation::kFailedCas;
  }
  if (event.action.op == Op::kBeginOnce && !event.writes) return Operation::kHidden;
  if ((proposed == Operation::kLock || proposed == Operation::kAcquirePermit) && !event.writes)
    return Operation::kFailedLock;
  if (proposed != Operation::kWake) return proposed;
  if (event.action.timed && event.decision.variant == kTimedOut) return Operation::kTimeout;
  if (!event.action.timed && event.decision.variant == kStaysAsleep) return Operation::kHidden;
  return notification_for(graph, id) != kNoEvent ? Operation::kWake : Operation::kSpuriousWake;
}

// The newest write that was performed before a read and that it did not see.
EventId missed_by(const Graph& graph, EventId id) {
  const Event& read = graph[id];
  const std::vector<EventId>& writes = graph.location(read.action.location).writes;
  for (auto i = writes.size(); i-- > static_cast<std::size_t>(graph.mo_index_reached(read));) {
    if (writes[i] < id && graph[writes[i]].action.overlaps(read.action)) return writes[i];
  }
  return kNoEvent;
}

}  // namespace

Place Tracer::place_of(Address address, std::size_t size) const {
  Place place{};
  place.address = address;
  place.size = static_cast<std::uint32_t>(size);
  if (!layout::kAll.contains(address)) {
    const bool global = address >= executable().code.begin && address < executable().data.end;
    place.storage = global ? Place::Storage::kGlobal : Place::Storage::kOther;
    return place;
  }
  place.thread = layout::owner(address);
  Thread& owner = runtime.state.threads[place.thread];
  if (layout::stack(place.thread).contains(address)) {
    place.storage = Place::Storage::kStack;
    for (const Frame& frame : frames_[place.thread]) {
      if (frame.stack_pointer > address) break;
      place.base = frame.frame_pointer;
      place.block_size = frame.frame_pointer - frame.stack_pointer;
      place.origin = {1, {frame.pc}};
    }
  } else if (const Block* block = owner.arena.find(address)) {
    place.storage = Place::Storage::kHeap;
    place.base = block->address;
    place.block_size = block->size;
    if (allocations_.contains(block->address)) place.origin = allocations_.at(block->address);
  } else {
    place.storage =
        layout::thread_locals(place.thread).contains(address) ? Place::Storage::kThreadLocal : Place::Storage::kOther;
    place.base = owner.fiber.thread_locals() + static_cast<Address>(executable().thread_local_offset);
  }
  return place;
}

Step Tracer::step_at(const Thread& thread, Operation operation, Address address, std::size_t size) {
  frames_[thread.id()].clear();
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        if (_Unwind_GetRegionStart(context) == reinterpret_cast<Address>(&run_thread)) return _URC_END_OF_STACK;
        const Address pc = _Unwind_GetIP(context);
        const Address frame_pointer = executable().code.contains(pc) ? _Unwind_GetGR(context, kFramePointerColumn) : 0;
        static_cast<std::vector<Frame>*>(data)->push_back({pc, _Unwind_GetCFA(context), frame_pointer});
        return _URC_NO_REASON;
      },
      &frames_[thread.id()]);
  Step step{};
  step.operation = operation;
  step.thread = thread.id();
  step.source = step.missed = Step::kNothing;
  if (address != 0) step.place = place_of(address, size);
  capture_stack(step.stack);
  return step;
}

void Tracer::noted(Operation operation, Address address, std::size_t size) {
  const Thread& thread = running_thread();
  // Most such reads are only copies. The last is the likeliest to have led to the fault.
  if (operation == Operation::kUninitialisedRead) {
    if (!halt_.message.ends_with("uninitialised memory") || thread.id() != halt_.thread) return;
    std::erase_if(notes_, [&](const Note& note) { return note.step.operation == operation; });
  }
  notes_.push_back({step_at(thread, operation, address, size), runtime.scheduler.performed_events(), thread.performed(),
                    runtime.scheduler.steps()});
}

void Tracer::read_clock(std::int64_t elapsed, std::int64_t shown) {
  noted(Operation::kReadClock, 0, 0);
  notes_.back().step.read = Marked::of(shown).value;
  notes_.back().step.written = Marked::of(elapsed).value;
}

void Tracer::arrived(Thread& thread) {
  // These were made in a round that has been taken back.
  std::erase_if(notes_, [&](const Note& note) {
    return note.step.thread == thread.id() && note.epoch >= thread.performed() &&
           note.turn != runtime.scheduler.steps();
  });
  const Action& action = runtime.scheduler.pending_action(thread);
  const bool located = thread.object != nullptr;
  Step step = step_at(thread, thread.operation, located ? runtime.state.locations.address(action) : 0,
                      located && thread.object->size != 0 ? action.size : 0);
  step.order = action.order;
  step.other = action.other;
  std::vector<Step>& arrivals = arrivals_[thread.id()];
  arrivals.resize(std::max(arrivals.size(), static_cast<std::size_t>(thread.performed()) + 1));
  arrivals[static_cast<std::size_t>(thread.performed())] = step;
}

void Tracer::accessed(Thread& thread, Address address, std::size_t size, AccessType type) {
  if (halt_.fault == FaultKind::kNone || halt_.clash.address - address >= size) return;
  const Shadow::Record& earlier = halt_.clash.earlier;
  const bool is_earlier = thread.id() == earlier.thread && thread.performed() == earlier.epoch &&
                          is_write(type) == is_write(earlier.type) && is_atomic(type) == is_atomic(earlier.type) &&
                          (type >= AccessType::kFree) == (earlier.type >= AccessType::kFree);
  if (!is_earlier && thread.id() != halt_.thread) return;
  Operation operation = is_write(type) ? Operation::kPlainWrite : Operation::kPlainRead;
  if (type == AccessType::kFree) operation = Operation::kFree;
  if (type == AccessType::kEnded) operation = Operation::kEndVariable;
  if (is_atomic(type)) operation = thread.operation;
  // Of a long copy, only the part that clashes is named.
  if (size > sizeof(Value) && type != AccessType::kFree) {
    size = std::min<std::size_t>(halt_.clash.size, address + size - halt_.clash.address);
    address = halt_.clash.address;
  }
  Access access{step_at(thread, operation, address, size), runtime.scheduler.performed_events(), thread.performed(),
                is_atomic(type)};
  if (access.atomic) access.step.order = runtime.scheduler.pending_action(thread).order;
  // A block is freed once, so a second free with the same epoch is the later access.
  const bool frees_again = earlier_ && type == AccessType::kFree && runtime.scheduler.steps() == earlier_steps_;
  (is_earlier && !frees_again ? earlier_ : later_) = access;
  if (is_earlier) earlier_steps_ = runtime.scheduler.steps();
}

Step Tracer::describe(const Graph& graph, EventId id) const {
  const Event& event = graph[id];
  Step step = arrivals_[event.thread][static_cast<std::size_t>(event.index)];
  step.operation = outcome_of(graph, id, step.operation);
  step.order = event.order;
  if (event.writes) step.written = event.action.part_of(event.value);
  if (event.reads() && event.action.op != Op::kOverwrite) {
    step.read = graph.value_read(event);
    step.synchronizes = event.decision.source != kNoEvent && graph[event.decision.source].in(event.happens_before);
  }
  return step;
}

Step Tracer::stuck_step(const Graph& graph, ThreadId thread) const {
  const Pending& pending = runtime.scheduler.next(thread);
  if (const EventId wait = sleeps_in(graph, thread, pending); wait != kNoEvent) return describe(graph, wait);
  Step step = arrivals_[thread][graph.events_of(thread).size()];
  if (const Round round = last_round(graph, thread, pending); round.type != Round::kNone) {
    step.operation = round.blocking ? Operation::kWait : Operation::kSpin;
  }
  if (pending.action.reads()) {
    const EventId newest = newest_source(graph, pending.action);
    step.read = pending.action.part_of(graph.value_of(newest, pending.action));
    step.other = newest != kNoEvent ? graph[newest].thread : thread;
  }
  return step;
}

void Tracer::write_trace(const Graph& graph, Trace& trace) const {
  const EventId count =
      std::min(graph.size(),
               runtime.halts.halt().fault != FaultKind::kNone ? runtime.scheduler.performed_events() : graph.size());
  std::vector<Step> steps;
  std::vector<std::int32_t> step_of(static_cast<std::size_t>(count), Step::kInitial);
  const auto step_for = [&](EventId id) {
    return id == kNoEvent ? Step::kInitial : step_of[static_cast<std::size_t>(id)];
  };
  const auto append = [&](const Step& step) {
    steps.push_back(step);
    return static_cast<std::int32_t>(steps.size() - 1);
  };
  // An atomic access that was performed is a step already.
  const auto event_for = [&](const std::optional<Access>& access) {
    if (!access || !access->atomic) return kNoEvent;
    const std::vector<EventId>& events = graph.events_of(access->step.thread);
    const auto index = static_cast<std::size_t>(access->epoch);
    return index < events.size() && events[index] < count ? events[index] : kNoEvent;
  };

  trace.earlier = trace.later = Step::kNothing;
  for (EventId id = 0; id <= count; ++id) {
    if (earlier_ && event_for(earlier_) == kNoEvent && std::min(earlier_->position, count) == id)
      trace.earlier = append(earlier_->step);
    for (const Note& note : notes_) {
      if (note.position == id && note.epoch <= runtime.state.threads[note.step.thread].performed()) append(note.step);
    }
    if (id == count || graph[id].parked) continue;
    Step step = describe(graph, id);
    if (step.operation == Operation::kHidden) continue;
    if (graph[id].reads() && graph[id].action.op != Op::kOverwrite) {
      step.source = step_for(graph[id].decision.source);
      if (const EventId missed = missed_by(graph, id); step_for(missed) != Step::kInitial)
        step.missed = step_for(missed);
    }
    if (graph[id].kind() == Kind::kJoin) step.source = step_for(graph.latest(graph[id].action.other));
    if (step.operation == Operation::kWake && notification_for(graph, id) < id)
      step.source = step_for(notification_for(graph, id));
    step_of[static_cast<std::size_t>(id)] = append(step);
    if (id == event_for(earlier_)) trace.earlier = step_for(id);
  }
  if (later_) trace.later = event_for(later_) != kNoEvent ? step_for(event_for(later_)) : append(later_->step);

  const auto omitted = static_cast<std::int32_t>(steps.size() - std::min<std::size_t>(steps.size(), Trace::kMaxSteps));
  if (omitted > 0 && trace.earlier >= 0 && trace.earlier < omitted) {
    steps[static_cast<std::size_t>(omitted)] = steps[static_cast<std::size_t>(trace.earlier)];
    trace.earlier = omitted;
  }
  const auto shift = [&](std::int32_t& index, std::int32_t if_omitted) {
    if (index >= 0) index = index >= omitted ? index - omitted : if_omitted;
  };
  shift(trace.earlier, Step::kNothing);
  shift(trace.later, Step::kNothing);
  trace.omitted = static_cast<std::uint32_t>(omitted);
  trace.step_count = 0;
  for (Step& step : std::span(steps).subspan(trace.omitted)) {
    shift(step.source, Step::kInitial);
    shift(step.missed, Step::kNothing);
    trace.steps[trace.step_count++] = step;
  }

  trace.stuck_count = 0;
  if (runtime.halts.halt().fault == FaultKind::kNone) {
    for_each_thread(graph.spawned() & ~graph.finished(),
                    [&](ThreadId thread) { trace.stuck[trace.stuck_count++] = stuck_step(graph, thread); });
  } else {
    trace.thread = runtime.halts.halt().thread;
    trace.stack = runtime.halts.halt().stack;
  }
  trace.possible_on_x86 = machine_can_run(graph, 0, true);
  trace.output_size = static_cast<std::uint32_t>(std::min(runtime.state.library.output.size(), trace.output.size()));
  std::copy(runtime.state.library.output.end() - trace.output_size, runtime.state.library.output.end(),
            trace.output.begin());
}

}  // namespace fencepost::checker
