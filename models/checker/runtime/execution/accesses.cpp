#include "models/checker/runtime/execution/accesses.hpp"

#include <algorithm>
#include <bit>

#include "models/checker/runtime/execution/variables.hpp"
#include "models/checker/runtime/marks/atomic_marks.hpp"
#include "models/checker/runtime/marks/decisions.hpp"

namespace fencepost::checker {
namespace {

void check_range(Address address, std::size_t size, AccessType type, bool sizes_may_differ = false) {
  Thread& thread = running_thread();
  for_each_word(address, size, [&](Address first, std::size_t part) {
    // A length that is far too great must fault where the memory ends, before the shadow has grown without end.
    constexpr Address kSmallestPage = 4096;
    if (first % kSmallestPage == 0) static_cast<void>(*pointer_to<volatile char>(first));
    check_word(thread, first, part, type, sizes_may_differ);
  });
}

void log_access(Address address, std::size_t size, AccessType type) {
  if (!running_thread().window.log(address, size, type)) note_side_effect();
}

void check_slowly(Address address, std::size_t size, AccessType type) {
  if (runtime.halts.is_overdue) runtime.halts.cut_endless_loop();
  if (!runtime.options.what_if) {
    check_without_logging(address, size, type);
  } else if (is_write(type) && !layout::kAll.contains(address) && !runtime.state.globals.covers(address)) {
    runtime.halts.stop();  // No reset would undo this write.
  }
  if (running_thread().window.watched) log_access(address, size, type);
}

inline void check_atomic(Thread& thread, Address address, unsigned size, bool writes) {
  const AccessType narrow = writes ? AccessType::kAtomicWrite : AccessType::kAtomicRead;
  const AccessType wide = writes ? AccessType::kWideWrite : AccessType::kWideRead;
  if (Observer* observer = runtime.options.observer) observer->accessed(thread, address, size, narrow);
  if (size == 16) return check_range(address, size, wide, thread.object->mixed && thread.object->size == 16);
  check_word(thread, address, size, narrow, thread.object->mixed);
}

// All writes to a location of mixed sizes are put in one order, as if each were an update of the whole. Hardware can
// tell the difference only in the two cases below.
void check_mixed_sizes(const Thread& thread, const Action& action) {
  if (!runtime.state.threads.are_concurrent()) return;
  const Graph& graph = runtime.scheduler.graph();
  for (EventId id = thread.context; id != kNoEvent && graph[id].thread == thread.id(); id = graph[id].previous) {
    const Event& earlier = graph[id];
    if (earlier.order == Order::kSeqCst && (earlier.writes || earlier.kind() == Kind::kFence)) return;
    if (earlier.kind() == Kind::kFence && releases(earlier.order) && action.kind != Kind::kLoad) return;
    if (!earlier.writes || earlier.action.location != action.location) continue;
    const bool overtakes = action.kind != Kind::kLoad && !releases(action.order) && !earlier.action.overlaps(action);
    const bool forwards = action.kind == Kind::kLoad && earlier.action.op == Op::kOverwrite &&
                          earlier.action.overlaps(action) && earlier.action.size < action.size;
    if (!overtakes && !forwards) return;
    return runtime.halts.note_incomplete(
        Incompleteness::Cause::kUnmodelled,
        overtakes ? "unordered writes to separate parts of a word that is also accessed whole"
                  : "a load of a whole word follows the same thread's store to part of it");
  }
}

// The search assumed that each atomic object is accessed in one size.
[[noreturn]] void learn_mixed_sizes(Address address, std::size_t size, AccessType type, const Shadow::Record& earlier) {
  const bool wide = is_wide(type) || is_wide(earlier.type);
  const Address width =
      std::bit_ceil(wide ? 16 : std::max<Address>(size, static_cast<Address>(std::popcount(earlier.bytes))));
  SearchAssumptions& assumptions = *runtime.options.assumptions;
  if (assumptions.mixed_size_words.add({address & ~(width - 1), width}) == SearchAssumptions::kMaxMixedSizeWords) {
    runtime.halts.give_up(Incompleteness::Cause::kLimit,
                          "more than 4,096 atomic objects are accessed in several sizes");
  }
  assumptions.start_again = true;
  runtime.halts.stop();
}

const char* misuse_of_freed_memory(Address address, AccessType type) {
  if (layout::stack(layout::owner(address)).contains(address)) return "use of a stack variable after its end";
  if (!layout::is_in_a_heap(address)) return "use of a thread-local variable after its thread has ended";
  const Block* block = find_block(address);
  if (block == nullptr || !block->freed) return "access past the end of a block";
  return type == AccessType::kFree ? "double free" : "use after free";
}

}  // namespace

void resolve_clash(Address address, std::size_t size, AccessType type, const Shadow::Record& earlier) {
  Thread& thread = running_thread();
  if (earlier.type == AccessType::kEnded && earlier.thread == thread.id() && is_in_use_again(address, size, type)) {
    runtime.state.shadow.forget(address & ~Address{7}, earlier.bytes);
    return check_word(thread, address, size, type);
  }
  if (is_atomic(type) && is_atomic(earlier.type)) learn_mixed_sizes(address, size, type, earlier);
  if (!is_execution_possible()) return;
  if (earlier.is_gap) runtime.halts.fail(FaultKind::kInvalidAccess, kOutOfBounds);
  const Address first_byte = (address & ~Address{7}) + static_cast<Address>(std::countr_zero(earlier.bytes));
  const Clash clash{std::max(address, first_byte), static_cast<unsigned>(size), earlier};
  if (earlier.type < AccessType::kFree) runtime.halts.fail(FaultKind::kDataRace, "data race", clash);
  runtime.halts.fail(FaultKind::kInvalidAccess, misuse_of_freed_memory(address, type), clash);
}

void check_access(Address address, std::size_t size, AccessType type) {
  if (running_thread().slow_path) return check_slowly(address, size, type);
  check_range(address, size, type);
}

void check_without_logging(Address address, std::size_t size, AccessType type) {
  if (Observer* observer = runtime.options.observer) observer->accessed(running_thread(), address, size, type);
  check_range(address, size, type);
}

void note_side_effect() {
  Thread& thread = running_thread();
  thread.window.start = thread.performed();
  if (!thread.slow_path) return;
  if (is_rewound()) runtime.halts.stop();
  thread.window.begin_at(thread.performed());
  runtime.state.shadow.begin_tentative(false);
  choose_path(thread);
}

void locate(Action& action, Address address, unsigned size) {
  if (size != 0 && (address & (size - 1)) != 0) {
    runtime.halts.give_up(Incompleteness::Cause::kUnmodelled, "an atomic access is not aligned");
  }
  Thread& thread = running_thread();
  Locations::Object& object = *(thread.object = &runtime.state.locations.locate(address, size, action, is_rewound()));
  if (size == 0) return;
  const bool writes = action.kind != Kind::kLoad;
  if (object.mixed && action.kind == Kind::kStore && size < object.size) {
    action.kind = Kind::kUpdate;
    action.op = Op::kOverwrite;
  }
  if (!action.internal && !is_rewound()) locate_mark(object, action);
  if (runtime.options.what_if) return;
  if (object.mixed) check_mixed_sizes(thread, action);
  for (Address word = address & ~Address{7}; !runtime.options.runs_main && writes && word < address + size; word += 8) {
    runtime.state.shadow.may_write(word);
  }
  check_atomic(thread, address, size, writes && action.op != Op::kCas);
  if (thread.window.watched) log_access(address, size, writes ? AccessType::kAtomicWrite : AccessType::kAtomicRead);
}

void check_successful_cas() {
  if (runtime.options.what_if) return;
  Thread& thread = running_thread();
  const Action& action = runtime.scheduler.graph()[thread.context].action;
  --thread.accessor.epoch;
  check_atomic(thread, runtime.state.locations.address(action), action.size, true);
  ++thread.accessor.epoch;
}

}  // namespace fencepost::checker
