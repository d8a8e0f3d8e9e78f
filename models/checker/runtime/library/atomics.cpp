// The calls that -fsanitize=thread puts in place of each atomic operation, and libatomic's.
#include <mutex>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/search/sites.hpp"

namespace fencepost::checker {
namespace {

Order to_order(int order) {
  // GCC passes hints in the upper bits.
  static constexpr std::array kOrders = {Order::kRelaxed, Order::kAcquire, Order::kAcquire, Order::kRelease,
                                         Order::kAcqRel,  Order::kSeqCst,  Order::kSeqCst,  Order::kSeqCst};
  return kOrders[static_cast<unsigned>(order) % kOrders.size()];
}

// Instrumented code also runs outside a search, as in a test program's own main.
Value perform_directly(Action action, Address address, unsigned size) {
  static std::mutex lock;
  const std::scoped_lock guard(lock);
  action.size = static_cast<std::uint8_t>(size);
  const Value old = read_memory(address, size);
  const Effect effect = effect_of(action, old);
  if (effect.type == Effect::kWrites) write_memory(address, size, effect.after);
  return old;
}

void perform(Action& action, Address address, unsigned size) {
  if (program.settings().record_sites) apply_reordering(action);
  program.locate(action, address, size);
  program.act();
}

Value atomic_update(Address address, unsigned size, Op op, Value operand, Order order) {
  Action& action = program.propose(Kind::kUpdate, Operation::kUpdate);
  action.op = op;
  action.operand = operand;
  action.order = order;
  perform(action, address, size);
  return program.self->value;
}

bool atomic_cas(Address address, unsigned size, Value* expected, Value desired, Order success, Order failure) {
  Thread& self = *program.self;
  Action& action = program.propose(Kind::kUpdate, Operation::kCas);
  action.op = Op::kCas;
  action.expected = *expected;
  action.operand = desired;
  action.order = success;
  action.failure = failure;
  action.weak = std::exchange(self.next_cas_is_weak, false);
  perform(action, address, size);
  if (self.succeeded) program.check_successful_cas();
  *expected = self.value;
  return self.succeeded;
}

template <class T>
T load(Address at, int order) {
  return static_cast<T>(atomic_load(at, sizeof(T), to_order(order)));
}

template <class T>
void store(Address at, T value, int order) {
  atomic_store(at, sizeof(T), value, to_order(order));
}

template <class T>
T update(Address at, Op op, T operand, int order) {
  return static_cast<T>(atomic_update(at, sizeof(T), op, operand, to_order(order)));
}

template <class T>
int cas_in_place(Address at, T* expected, T desired, int success, int failure, bool weak) {
  reads(expected, sizeof(T));
  Value value = *expected;
  program.self->next_cas_is_weak |= weak;
  if (atomic_cas(at, sizeof(T), &value, desired, to_order(success), to_order(failure))) return 1;
  writes(expected, sizeof(T));
  *expected = static_cast<T>(value);
  return 0;
}

// The caller compares the result with `expected` to learn whether the CAS succeeded, which cannot express a spurious
// failure. The prelude therefore has it ask `__fencepost_cas_succeeded` as well.
template <class T>
T cas_by_value(Address at, T expected, T desired, int success, int failure) {
  Value value = expected;
  atomic_cas(at, sizeof(T), &value, desired, to_order(success), to_order(failure));
  return static_cast<T>(value);
}

template <class T>
T on_update(Address at, Op op, T operand, int order) {
  if (program.self != nullptr) return Tidy<update<T>>::call(at, op, operand, order);
  return static_cast<T>(perform_directly({.operand = operand, .kind = Kind::kUpdate, .op = op}, at, sizeof(T)));
}

template <class T>
T cas_directly(Address at, T expected, T desired) {
  const Action action{.operand = desired, .expected = expected, .kind = Kind::kUpdate, .op = Op::kCas};
  return static_cast<T>(perform_directly(action, at, sizeof(T)));
}

template <class T>
int on_cas(Address at, T* expected, T desired, int success, int failure, bool weak) {
  if (program.self != nullptr) return Tidy<cas_in_place<T>>::call(at, expected, desired, success, failure, weak);
  const T wanted = *expected;
  *expected = cas_directly(at, wanted, desired);
  return *expected == wanted;
}

void fence(int order) {
  if (order == 0) return;
  Action& action = program.propose(Kind::kFence, Operation::kFence);
  action.order = to_order(order);
  if (program.settings().record_sites) apply_reordering(action);
  if (action.order != Order::kRelaxed) program.act();
}

// libatomic's functions for objects of any size, which compilers call when they are unsure of the alignment.
unsigned checked_size(std::size_t size) {
  if (!std::has_single_bit(size) || size > sizeof(Value)) {
    program.give_up(Gap::Cause::kUnmodelled, "an atomic object's size is not 1, 2, 4, 8 or 16 bytes");
  }
  return static_cast<unsigned>(size);
}

Value read_argument(const void* at, std::size_t size) {
  reads(at, size);
  return read_memory(address_of(at), checked_size(size));
}

void write_result(void* at, std::size_t size, Value value) {
  writes(at, size);
  write_memory(address_of(at), checked_size(size), value);
}

void generic_load(std::size_t size, Address at, void* result, int order) {
  write_result(result, size, atomic_load(at, checked_size(size), to_order(order)));
}

void generic_store(std::size_t size, Address at, void* value, int order) {
  atomic_store(at, checked_size(size), read_argument(value, size), to_order(order));
}

void generic_exchange(std::size_t size, Address at, void* value, void* result, int order) {
  write_result(result, size,
               atomic_update(at, checked_size(size), Op::kExchange, read_argument(value, size), to_order(order)));
}

bool generic_cas(std::size_t size, Address at, void* expected, void* desired, int success, int failure) {
  Value value = read_argument(expected, size);
  if (atomic_cas(at, checked_size(size), &value, read_argument(desired, size), to_order(success), to_order(failure)))
    return true;
  write_result(expected, size, value);
  return false;
}

}  // namespace

Value atomic_load(Address address, unsigned size, Order order) {
  Action& action = program.propose(Kind::kLoad, Operation::kLoad);
  action.order = order;
  perform(action, address, size);
  return program.self->value;
}

void atomic_store(Address address, unsigned size, Value value, Order order) {
  Action& action = program.propose(Kind::kStore, Operation::kStore);
  action.operand = value;
  action.order = order;
  perform(action, address, size);
}

void atomic_fence(Order order) {
  program.propose(Kind::kFence, Operation::kSpin).order = order;
  program.act();
}

void add_atomics(Interceptors& table) {
  table.event<generic_load>("__atomic_load");
  table.event<generic_store>("__atomic_store");
  table.event<generic_exchange>("__atomic_exchange");
  table.event<generic_cas>("__atomic_compare_exchange");
}

#define FENCEPOST_UPDATE_HOOK(bits, name, op, sign)                                                        \
  FENCEPOST_EXPORT Word##bits __tsan_atomic##bits##_##name(Address at, Word##bits operand, int order) {    \
    return on_update(at, Op::op, static_cast<Word##bits>(operand * static_cast<Word##bits>(sign)), order); \
  }

#define FENCEPOST_ATOMIC_HOOKS(bits, type)                                                                           \
  using Word##bits = type;                                                                                           \
  FENCEPOST_EXPORT Word##bits __tsan_atomic##bits##_load(Address at, int order) {                                    \
    if (program.self != nullptr) return Tidy<load<Word##bits>>::call(at, order);                                     \
    return static_cast<Word##bits>(perform_directly({.kind = Kind::kLoad}, at, sizeof(Word##bits)));                 \
  }                                                                                                                  \
  FENCEPOST_EXPORT void __tsan_atomic##bits##_store(Address at, Word##bits value, int order) {                       \
    if (program.self != nullptr) return Tidy<store<Word##bits>>::call(at, value, order);                             \
    on_update(at, Op::kExchange, value, order);                                                                      \
  }                                                                                                                  \
  FENCEPOST_UPDATE_HOOK(bits, exchange, kExchange, 1U)                                                               \
  FENCEPOST_UPDATE_HOOK(bits, fetch_add, kAdd, 1U)                                                                   \
  FENCEPOST_UPDATE_HOOK(bits, fetch_sub, kAdd, ~Value{0})                                                            \
  FENCEPOST_UPDATE_HOOK(bits, fetch_and, kAnd, 1U)                                                                   \
  FENCEPOST_UPDATE_HOOK(bits, fetch_or, kOr, 1U)                                                                     \
  FENCEPOST_UPDATE_HOOK(bits, fetch_xor, kXor, 1U)                                                                   \
  FENCEPOST_UPDATE_HOOK(bits, fetch_nand, kNand, 1U)                                                                 \
  FENCEPOST_EXPORT int __tsan_atomic##bits##_compare_exchange_strong(Address at, Word##bits* expected,               \
                                                                     Word##bits desired, int success, int failure) { \
    return on_cas(at, expected, desired, success, failure, false);                                                   \
  }                                                                                                                  \
  FENCEPOST_EXPORT int __tsan_atomic##bits##_compare_exchange_weak(Address at, Word##bits* expected,                 \
                                                                   Word##bits desired, int success, int failure) {   \
    return on_cas(at, expected, desired, success, failure, true);                                                    \
  }                                                                                                                  \
  FENCEPOST_EXPORT Word##bits __tsan_atomic##bits##_compare_exchange_val(                                            \
      Address at, Word##bits expected, Word##bits desired, int success, int failure) {                               \
    if (program.self == nullptr) return cas_directly(at, expected, desired);                                         \
    return Tidy<cas_by_value<Word##bits>>::call(at, expected, desired, success, failure);                            \
  }

FENCEPOST_ATOMIC_HOOKS(8, std::uint8_t)
FENCEPOST_ATOMIC_HOOKS(16, std::uint16_t)
FENCEPOST_ATOMIC_HOOKS(32, std::uint32_t)
FENCEPOST_ATOMIC_HOOKS(64, std::uint64_t)
FENCEPOST_ATOMIC_HOOKS(128, Value)

FENCEPOST_EXPORT void __tsan_atomic_thread_fence(int order) {
  if (program.self != nullptr) return Tidy<fence>::call(order);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

FENCEPOST_EXPORT void __tsan_atomic_signal_fence(int /*order*/) {}

FENCEPOST_EXPORT void __fencepost_next_cas_is_weak() {
  if (program.self != nullptr) program.self->next_cas_is_weak = true;
}

FENCEPOST_EXPORT int __fencepost_cas_succeeded() { return program.self == nullptr || program.self->succeeded; }

}  // namespace fencepost::checker
