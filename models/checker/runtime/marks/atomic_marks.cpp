#include "models/checker/runtime/marks/atomic_marks.hpp"

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/library/thread_context.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"

namespace fencepost::checker {
namespace {

Mark mark_read_by(const Event& event, const Locations::Object& object, Value seen) {
  const EventId source = event.decision.source;
  Mark mark = object.initial_mark;
  if (source != kNoEvent && !object.mixed) {
    const Event& write = runtime.scheduler.graph()[source];
    mark = runtime.state.threads[write.thread].history.written_by(write.index);
  }
  if (!object.mixed || mark == kUnmarked) return mark;
  // Of such a word, only a part that has never been written keeps its mark.
  bool is_unwritten = true;
  for (unsigned at = 0; at < event.action.size; ++at)
    is_unwritten &= is_fill(static_cast<std::uint8_t>(seen >> 8 * at));
  const Value bits = event.action.part_of(runtime.terms[mark].uninitialised);
  return is_unwritten && bits == event.action.bits() ? kUninitialised : kUnmarked;
}

Mark mark_written_by(const Action& action, Marked old, Marked operand) {
  if (action.kind == Kind::kStore || action.op == Op::kExchange || action.op == Op::kCas || action.op == Op::kOverwrite)
    return operand.mark;
  const MarkOp op = action.op == Op::kAdd   ? MarkOp::kAdd
                    : action.op == Op::kOr  ? MarkOp::kOr
                    : action.op == Op::kXor ? MarkOp::kXor
                                            : MarkOp::kAnd;
  const Marked result = runtime.terms.apply(op, old, operand, 8U * action.size);
  return action.op != Op::kNand ? result.mark
                                : runtime.terms.apply(MarkOp::kXor, result, {action.bits()}, 8U * action.size).mark;
}

// Padding is compared too, so only a value that is uninitialised throughout is a fault.
void check_comparison(const Event& cas, Marked seen, Marked expected) {
  if (seen.mark == kUninitialised || expected.mark == kUninitialised)
    require_initialised_bits(kUninitialised, 1, "a CAS");
  if (seen.mark == expected.mark && seen.value == expected.value) return;
  Terms& terms = runtime.terms;
  const Marked equal = terms.apply(MarkOp::kEqual, seen, expected, 8U * cas.action.size);
  if (!terms.varies(equal.mark)) return;
  if (decide(equal) != (equal.value != 0))
    runtime.halts.cut(Incompleteness::Cause::kUnmodelled, "whether a CAS succeeds depends on the time");
}

}  // namespace

void locate_mark(Locations::Object& object, Action& action) {
  const bool is_known = object.has_initial_mark;
  if (is_known && object.stored_mark == kUnmarked &&
      !runtime.state.marked_bytes.may_overlap(object.address, object.size))
    return;
  const Mark held = load_mark(object.address, object.size);
  if (is_known) {
    if (held == object.stored_mark || (!runtime.terms.varies(held) && !runtime.terms.varies(object.stored_mark)))
      return;
    runtime.state.locations.begin_generation(object);
    action.location = object.location;
    action.initial = object.initial;
  }
  object.initial_mark = object.stored_mark = held;
  object.has_initial_mark = true;
}

Mark follow_marks(Marked operand, Marked expected) {
  Thread& thread = running_thread();
  Locations::Object& object = *thread.object;
  if ((operand.mark | expected.mark | object.initial_mark) == kUnmarked && !object.has_marked_write) return kUnmarked;
  if (is_rewound()) note_side_effect();
  const EventId id = thread.context;
  const Event event = runtime.scheduler.graph()[id];
  const Terms& terms = runtime.terms;
  if (object.mixed && (terms.varies(operand.mark) || terms.varies(object.initial_mark)))
    context::unmodelled("a value that depends on the time, in a word that is accessed in several sizes");
  const Marked seen{thread.result.value, event.reads() ? mark_read_by(event, object, thread.result.value) : kUnmarked};
  if (event.writes) {
    const Mark written = object.mixed ? kUnmarked : mark_written_by(event.action, seen, operand);
    if (written != kUnmarked) thread.history.note_write(event.index, written);
    object.has_marked_write |= written != kUnmarked;
    if (terms.varies(written) || terms.varies(object.stored_mark)) note_side_effect();
    if (object.stored_by == id && (written | object.stored_mark) != kUnmarked) {
      store_mark_atomically(object.address + event.action.offset, event.action.size, written);
      object.stored_mark = written;
    }
  }
  if (event.action.op == Op::kCas) {
    const EventResult result = thread.result;
    check_comparison(event, seen, expected);
    thread.result = result;
  }
  return seen.mark;
}

}  // namespace fencepost::checker
