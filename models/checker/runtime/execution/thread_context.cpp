#include "models/checker/runtime/library/thread_context.hpp"

#include "models/checker/engine/blocked_waits.hpp"
#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/execution/heap.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"
#include "models/checker/runtime/search/sites.hpp"

namespace fencepost::checker::context {

void read(const volatile void* address, std::size_t size) {
  check_access(address_of(address), size, AccessType::kRead);
  if (holds_varying_bytes(address_of(address), size)) unmodelled("a library reads bytes that depend on the time");
}
void write(const volatile void* address, std::size_t size) {
  check_access(address_of(address), size, AccessType::kWrite);
  clear_marks(address_of(address), size);
}
void touch(const volatile void* address, std::size_t size) {
  check_access(address_of(address), size, AccessType::kRead);
}

Marked load(const volatile void* address, unsigned size) {
  touch(address, size);
  return {read_memory(address_of(address), size), load_mark(address_of(address), size)};
}
void store(volatile void* address, Marked value, unsigned size) {
  check_access(address_of(address), size, AccessType::kWrite);
  write_memory(address_of(address), size, value.value);
  store_mark(address_of(address), size, value.mark);
}
void* copy(void* to, const void* from, std::size_t size) {
  touch(from, size);
  copy_marks(address_of(to), address_of(from), size);
  return std::memmove(to, from, size);
}
Terms& terms() { return runtime.terms; }

void* allocate(std::size_t size, std::size_t alignment, Allocator allocator) {
  return allocate_block(size, alignment, allocator);
}
void deallocate(void* block, Allocator allocator) { free_block(address_of(block), allocator); }

std::size_t allocated_size(const void* block) {
  const Block* found = find_block(address_of(block));
  return found != nullptr ? found->size : 0;
}

void note_comparison(Value one, Value other) {
  runtime.options.reuses.note_comparison(Halves::of(one).low, Halves::of(other).low, false);
  runtime.options.reuses.note_comparison(Halves::of(one).high, Halves::of(other).high, false);
}

void note_exposure(Address value) { runtime.options.reuses.note_exposure(value); }

bool outlives_execution(const void* address) {
  return predates_search(address) && !runtime.state.globals.covers(address_of(address));
}

bool predates_search(const void* address) { return !runs_main() && !layout::kAll.contains(address_of(address)); }

Action& propose(Kind kind, Operation operation) { return runtime.scheduler.propose(kind, operation); }

EventResult perform() {
  runtime.scheduler.act();
  return last_result();
}

EventResult perform_at(const volatile void* object, unsigned size) {
  locate(runtime.scheduler.pending_action(running_thread()), address_of(object), size);
  return perform();
}

EventResult perform_atomic(const volatile void* object, unsigned size) {
  Action& action = runtime.scheduler.pending_action(running_thread());
  if (runtime.options.settings->record_sites) apply_reordering(action);
  if (action.kind == Kind::kFence) return action.order == Order::kRelaxed ? EventResult{} : perform();
  const bool is_cas = action.op == Op::kCas;
  const EventResult result = perform_at(object, size);
  if (is_cas && result.succeeded) check_successful_cas();
  if (is_cas && !result.succeeded && size >= sizeof(Address) && !runtime.options.what_if) {
    const Graph& graph = runtime.scheduler.graph();
    const Event& cas = graph[running_thread().context];
    if (could_be_fooled(graph, cas)) note_comparison(result.value, cas.action.expected);
  }
  return result;
}

EventResult last_result() { return running_thread().result; }

std::uint64_t take_turn(const void* key, Order order) {
  note_side_effect();
  if (!is_concurrent() && order == Order::kRelaxed) return 0;
  Action& action = propose(Kind::kUpdate, Operation::kHidden);
  action.op = Op::kTakeTurn;
  action.operand = 1;
  action.order = order;
  action.internal = true;
  return static_cast<std::uint64_t>(perform_at(key, 0).value);
}

bool is_held(const void* lock) {
  bool held = false;
  for_each_thread(runtime.scheduler.started(), [&](ThreadId id) {
    held |= std::ranges::count(runtime.state.threads[id].library.held_locks, lock, &HeldLock::object) != 0;
  });
  return held;
}

std::vector<Action> blocked_waits(const void* condition) {
  if (runtime.options.what_if) return {};  // The graph is not of this run.
  const Graph& graph = runtime.scheduler.graph();
  const auto is_on_it = [&](const Action& action) {
    return runtime.state.locations.address(action) == address_of(condition);
  };
  std::vector<Action> waits;
  for (const EventId wait : checker::blocked_waits(graph, runtime.scheduler.performed_events(),
                                                   *running_thread().accessor.happens_before, is_on_it)) {
    waits.push_back(graph[wait].action);
  }
  return waits;
}

bool takes_revised_steps() { return process_state().took_revised_steps = runtime.options.takes_revised_steps; }

void note_side_effect() { checker::note_side_effect(); }
void note_library_wait() { ++running_thread().counts.library_waits; }
void note_waiter(const void* object) { runtime.options.assumptions->note_waiter(address_of(object), id()); }
void set_wake_is_needless(bool needless) { running_thread().sleeps_at_once = needless; }
Caller& caller() { return running_thread().caller; }

ThreadId id() { return running_thread().id(); }
bool is_concurrent() { return runtime.state.threads.are_concurrent(); }
ThreadLibraryState& thread_state() { return running_thread().library; }
LibraryState& process_state() { return runtime.state.library; }

Handle* handle_of(ThreadId thread) {
  Threads& threads = runtime.state.threads;
  return (threads.spawned() & only(thread)) != 0 ? &threads[thread].handle : nullptr;
}

ThreadId make_child(const Handle& child) {
  note_side_effect();
  Thread& self = running_thread();
  if (self.children == self.child_ids.size()) {
    const std::size_t index = runtime.options.assumptions->threads.add({self.id(), self.children});
    if (index + 1 == kMaxThreads) exceeds_limit("the program starts more than 63 threads");
    self.child_ids.push_back(static_cast<ThreadId>(index + 1));
  }
  const ThreadId made = self.child_ids[self.children++];
  const ThreadId id_of = runtime.options.reuses.take_for({made}).value_or(Identity{made}).thread;
  runtime.state.threads.make(made, child);
  runtime.state.threads[made].handle.id_of = id_of;
  runtime.state.threads[id_of].handle.holder = made;
  return made;
}

Address id_value_of(ThreadId thread) {
  return layout::region(runtime.options.assumptions->number_of(runtime.state.threads[thread].handle.id_of));
}

ThreadId holder_of(Address id_value) {
  const ThreadId first = runtime.options.assumptions->thread_numbered(layout::owner(id_value));
  return (runtime.state.threads.spawned() & only(first)) != 0 ? runtime.state.threads[first].handle.holder : first;
}

void give_up_id(ThreadId thread, bool at_finish) {
  runtime.options.reuses.give_up({runtime.state.threads[thread].handle.id_of}, at_finish);
}

std::span<const ThreadId> children_of(ThreadId thread) {
  const Thread& parent = runtime.state.threads[thread];
  return std::span(parent.child_ids).first(parent.children);
}

void free_thread_locals() {
  const Range variables = running_thread().fiber.thread_locals(executable());
  check_access(variables.begin, variables.size(), AccessType::kFree);
}

void end_frames(Range frames) {
  if (!runtime.options.what_if) check_without_logging(frames.begin, frames.size(), AccessType::kEnded);
  clear_marks(frames.begin, frames.size());
}

void fail(FaultKind kind, std::string_view message) { runtime.halts.fail(kind, message); }
void unmodelled(std::string_view what) { runtime.halts.give_up(Incompleteness::Cause::kUnmodelled, what); }
void exceeds_limit(std::string_view what) { runtime.halts.give_up(Incompleteness::Cause::kLimit, what); }
void nondeterministic(std::string_view why) { runtime.halts.give_up(Incompleteness::Cause::kNondeterminism, why); }

void note_for_trace(Operation operation) {
  if (runtime.options.observer != nullptr) runtime.options.observer->noted(operation, 0, 0);
}

bool runs_main() { return runtime.options.runs_main; }
bool volatile_is_atomic() { return runtime.options.settings->volatile_is_atomic; }

// The search matches notifications to waiters only at the end, so it lets any count be.
Marked wake_count(std::uint32_t asked) {
  if (runtime.options.environment.role != Environment::Role::kExplored) return {};
  const auto index = static_cast<std::uint32_t>(running_thread().performed());
  return {0, runtime.terms.unknown({Unknown::Kind::kWakeCount, id(), index},
                                   std::min<std::uint32_t>(asked, kMaxThreads - 1))};
}

std::uint8_t input_byte(std::uint8_t index) {
  // Every schedule of one input proves nothing about the others.
  if (runtime.options.settings->mode == Mode::kExhaustive) {
    runtime.halts.note_incomplete(Incompleteness::Cause::kUnmodelled,
                                  "fencepost_input, which gives only zeros outside `fencepost fuzz`");
  }
  return runtime.options.input.read(index);
}

}  // namespace fencepost::checker::context
