// The hooks for atomic and volatile accesses, and libatomic's functions.
#include "models/checker/runtime/library/atomics.hpp"

#include <array>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/atomic_marks.hpp"
#include "models/checker/runtime/marks/calls.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {
namespace {

Marked perform_marked(void* at, AtomicForm form, Marked operand = {}, Marked expected = {}) {
  const Value seen = context::perform_atomic(at, form.size).value;
  return {seen, follow_marks(operand, expected)};
}

Marked load_atomically(void* at, AtomicForm form) {
  context::propose(Kind::kLoad, Operation::kLoad).order = form.order;
  return perform_marked(at, form);
}

void store_atomically(void* at, AtomicForm form, Marked value) {
  Action& action = context::propose(Kind::kStore, Operation::kStore);
  action.operand = value.value;
  action.order = form.order;
  perform_marked(at, form, value);
}

Marked update_atomically(void* at, AtomicForm form, Marked operand) {
  Action& action = context::propose(Kind::kUpdate, Operation::kUpdate);
  action.op = form.op;
  action.operand = operand.value;
  action.order = form.order;
  return perform_marked(at, form, operand);
}

Marked compare_and_swap(void* at, AtomicForm form, Marked desired, Marked expected) {
  Action& action = context::propose(Kind::kUpdate, Operation::kCas);
  action.op = Op::kCas;
  action.expected = expected.value;
  action.operand = desired.value;
  action.order = form.order;
  action.failure = form.failure;
  action.weak = form.weak != 0;
  return perform_marked(at, form, desired, expected);
}

// A hook's first two slots are for the address and the form.
constexpr unsigned kOperandSlot = 2;

Marked take_halves(AtomicForm form, Halves halves, unsigned slot = kOperandSlot) {
  const Marked low = take_argument(slot, halves.low);
  const Marked high = take_argument(slot + 1, halves.high);
  if ((low.mark | high.mark) == kUnmarked) return {halves.joined()};
  Terms& terms = context::terms();
  if (form.size <= 8) return terms.resize(low, 64, 8U * form.size);
  return terms.apply(MarkOp::kOr, terms.apply(MarkOp::kShl, terms.resize(high, 64, 128), {64}, 128),
                     terms.resize(low, 64, 128), 128);
}

Halves give_halves(AtomicForm form, Marked value) {
  if (value.mark != kUnmarked) {
    Terms& terms = context::terms();
    give_result(terms.resize(value, 8U * form.size, 64));
    if (form.size > 8) give_result(terms.resize(terms.apply(MarkOp::kLShr, value, {64}, 128), 128, 64), 1);
  }
  return Halves::of(value.value);
}

Halves on_load(void* at, AtomicForm form) { return give_halves(form, load_atomically(at, form)); }
void on_store(void* at, AtomicForm form, Halves value) { store_atomically(at, form, take_halves(form, value)); }

Halves on_update(void* at, AtomicForm form, Halves operand) {
  return give_halves(form, update_atomically(at, form, take_halves(form, operand)));
}

Halves on_cas(void* at, AtomicForm form, Halves desired, Halves expected) {
  return give_halves(
      form, compare_and_swap(at, form, take_halves(form, desired), take_halves(form, expected, kOperandSlot + 2)));
}

int cas_failed_spuriously() { return static_cast<int>(context::last_result().variant == kSpurious); }

void on_fence(AtomicForm form) {
  context::propose(Kind::kFence, Operation::kFence).order = form.order;
  context::perform_atomic(nullptr, 0);
}

bool is_atomic_volatile(const void* at, AtomicForm form) {
  return context::volatile_is_atomic() && address_of(at) % form.size == 0;
}

Halves on_volatile_load(void* at, AtomicForm form) {
  return give_halves(form, is_atomic_volatile(at, form) ? load_atomically(at, form) : context::load(at, form.size));
}

void on_volatile_store(void* at, AtomicForm form, Halves value) {
  if (is_atomic_volatile(at, form)) return on_store(at, form, value);
  context::store(at, take_halves(form, value), form.size);
}

// libatomic's functions for objects of any size, which Clang calls for those that it takes not to be lock-free.

AtomicForm generic_form(std::size_t size, int order, int failure = __ATOMIC_RELAXED) {
  return {static_cast<std::uint8_t>(checked_atomic_size(size)), to_order(order), to_order(failure)};
}

void generic_load(std::size_t size, void* at, void* result, int order) {
  const AtomicForm form = generic_form(size, order);
  context::store(result, load_atomically(at, form), form.size);
}

void generic_store(std::size_t size, void* at, void* value, int order) {
  const AtomicForm form = generic_form(size, order);
  store_atomically(at, form, context::load(value, form.size));
}

void generic_exchange(std::size_t size, void* at, void* value, void* result, int order) {
  const AtomicForm form = generic_form(size, order);
  context::store(result, update_atomically(at, form, context::load(value, form.size)), form.size);
}

bool generic_cas(std::size_t size, void* at, void* expected, void* desired, int success, int failure) {
  const AtomicForm form = generic_form(size, success, failure);
  const Marked seen = compare_and_swap(at, form, context::load(desired, form.size), context::load(expected, form.size));
  if (context::last_result().succeeded) return true;
  context::store(expected, seen, form.size);
  return false;
}

}  // namespace

Order to_order(int memory_order) {
  static constexpr std::array kOrders = {Order::kRelaxed, Order::kAcquire, Order::kAcquire, Order::kRelease,
                                         Order::kAcqRel,  Order::kSeqCst,  Order::kSeqCst,  Order::kSeqCst};
  return kOrders[static_cast<unsigned>(memory_order) % kOrders.size()];  // The upper bits are hints.
}

unsigned checked_atomic_size(std::size_t size) {
  if (!is_atomic_size(size)) context::unmodelled("an atomic object's size is not 1, 2, 4, 8 or 16 bytes");
  return static_cast<unsigned>(size);
}

Marked atomic_load(const void* at, unsigned size, Order order) {
  return load_atomically(const_cast<void*>(at), {static_cast<std::uint8_t>(size), order});
}

void add_atomics(Interceptors& table) {
  table.event({"__fencepost_atomic_load"}, on_load);
  table.marked({"__fencepost_atomic_store"}, on_store);
  table.marked({"__fencepost_atomic_update"}, on_update);
  table.marked({"__fencepost_atomic_cas"}, on_cas);
  table.plain({"__fencepost_cas_failed_spuriously"}, cas_failed_spuriously);
  table.event({"__fencepost_atomic_fence"}, on_fence);
  table.event({"__fencepost_volatile_load"}, on_volatile_load);
  table.marked({"__fencepost_volatile_store"}, on_volatile_store);
  table.event({"__atomic_load"}, generic_load);
  table.event({"__atomic_store"}, generic_store);
  table.event({"__atomic_exchange"}, generic_exchange);
  table.event({"__atomic_compare_exchange"}, generic_cas);
}

}  // namespace fencepost::checker
