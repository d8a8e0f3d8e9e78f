// The hooks for atomic and volatile accesses, and libatomic's functions.
#include "models/checker/runtime/library/atomics.hpp"

#include <array>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {
namespace {

Halves on_load(void* at, AtomicForm form) { return Halves::of(atomic_load(at, form.size, form.order)); }

void on_store(void* at, AtomicForm form, Halves value) {
  Action& action = context::propose(Kind::kStore, Operation::kStore);
  action.operand = value.joined();
  action.order = form.order;
  context::perform_atomic(at, form.size);
}

Halves on_update(void* at, AtomicForm form, Halves operand) {
  Action& action = context::propose(Kind::kUpdate, Operation::kUpdate);
  action.op = form.op;
  action.operand = operand.joined();
  action.order = form.order;
  return Halves::of(context::perform_atomic(at, form.size).value);
}

Halves on_cas(void* at, AtomicForm form, Halves desired, Halves expected) {
  Action& action = context::propose(Kind::kUpdate, Operation::kCas);
  action.op = Op::kCas;
  action.expected = expected.joined();
  action.operand = desired.joined();
  action.order = form.order;
  action.failure = form.failure;
  action.weak = form.weak != 0;
  return Halves::of(context::perform_atomic(at, form.size).value);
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
  if (is_atomic_volatile(at, form)) return on_load(at, form);
  context::read(at, form.size);
  return Halves::of(read_memory(address_of(at), form.size));
}

void on_volatile_store(void* at, AtomicForm form, Halves value) {
  if (is_atomic_volatile(at, form)) return on_store(at, form, value);
  context::write(at, form.size);
  write_memory(address_of(at), form.size, value.joined());
}

// libatomic's functions for objects of any size, which Clang calls for those that it takes not to be lock-free.

AtomicForm generic_form(std::size_t size, int order, int failure = __ATOMIC_RELAXED) {
  return {static_cast<std::uint8_t>(checked_atomic_size(size)), to_order(order), to_order(failure)};
}

Halves read_argument(const void* at, AtomicForm form) {
  context::read(at, form.size);
  return Halves::of(read_memory(address_of(at), form.size));
}

void write_result(void* at, AtomicForm form, Halves value) {
  context::write(at, form.size);
  write_memory(address_of(at), form.size, value.joined());
}

void generic_load(std::size_t size, void* at, void* result, int order) {
  const AtomicForm form = generic_form(size, order);
  write_result(result, form, on_load(at, form));
}

void generic_store(std::size_t size, void* at, void* value, int order) {
  const AtomicForm form = generic_form(size, order);
  on_store(at, form, read_argument(value, form));
}

void generic_exchange(std::size_t size, void* at, void* value, void* result, int order) {
  const AtomicForm form = generic_form(size, order);
  write_result(result, form, on_update(at, form, read_argument(value, form)));
}

bool generic_cas(std::size_t size, void* at, void* expected, void* desired, int success, int failure) {
  const AtomicForm form = generic_form(size, success, failure);
  const Halves seen = on_cas(at, form, read_argument(desired, form), read_argument(expected, form));
  if (context::last_result().succeeded) return true;
  write_result(expected, form, seen);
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

Value atomic_load(const void* at, unsigned size, Order order) {
  context::propose(Kind::kLoad, Operation::kLoad).order = order;
  return context::perform_atomic(at, size).value;
}

void add_atomics(Interceptors& table) {
  table.event({"__fencepost_atomic_load"}, on_load);
  table.event({"__fencepost_atomic_store"}, on_store);
  table.event({"__fencepost_atomic_update"}, on_update);
  table.event({"__fencepost_atomic_cas"}, on_cas);
  table.plain({"__fencepost_cas_failed_spuriously"}, cas_failed_spuriously);
  table.event({"__fencepost_atomic_fence"}, on_fence);
  table.event({"__fencepost_volatile_load"}, on_volatile_load);
  table.event({"__fencepost_volatile_store"}, on_volatile_store);
  table.event({"__atomic_load"}, generic_load);
  table.event({"__atomic_store"}, generic_store);
  table.event({"__atomic_exchange"}, generic_exchange);
  table.event({"__atomic_compare_exchange"}, generic_cas);
}

}  // namespace fencepost::checker
