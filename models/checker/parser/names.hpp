// What the names of atomic functions, operators and memory orders mean.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "models/checker/parser/records.hpp"

namespace fencepost::checker {

/// An atomic method, std::atomic_* function or builtin.
struct AtomicFunction {
  Operation operation;
  std::size_t values;  ///< How many of its arguments are not orders. Unused for a builtin.
  bool is_builtin = false;
};

inline bool strip_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

inline std::optional<AtomicFunction> atomic_method(std::string_view name) {
  if (name == "load" || name == "test") return AtomicFunction{Operation::kLoad, 0};
  if (name == "wait") return AtomicFunction{Operation::kLoad, 1};
  if (name == "store") return AtomicFunction{Operation::kStore, 1};
  if (name == "clear") return AtomicFunction{Operation::kStore, 0};
  if (name == "test_and_set") return AtomicFunction{Operation::kUpdate, 0};
  if (name == "exchange" || name.starts_with("fetch_") || name.ends_with("_fetch")) {
    return AtomicFunction{Operation::kUpdate, 1};
  }
  if (name.starts_with("compare_exchange")) return AtomicFunction{Operation::kCas, 2};
  return std::nullopt;
}

/// Each is named after a method, and takes the object as one more argument.
inline std::optional<AtomicFunction> atomic_free_function(std::string_view name) {
  const bool is_builtin = strip_prefix(name, "__atomic_") || strip_prefix(name, "__c11_atomic_");
  if (!is_builtin && !strip_prefix(name, "atomic_flag_") && !strip_prefix(name, "atomic_")) return std::nullopt;
  if (name == "thread_fence") return AtomicFunction{Operation::kFence, 0, is_builtin};
  for (const std::string_view suffix : {"_explicit", "_n"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const std::optional<AtomicFunction> method = atomic_method(name);
  if (!method) return std::nullopt;
  return AtomicFunction{method->operation, method->values + 1, is_builtin};
}

/// For the operators of the atomic types, which are all seq_cst. A conversion is named as in "operator int".
inline std::optional<Operation> operation_of_operator(std::string_view name) {
  if (!strip_prefix(name, "operator")) return std::nullopt;
  if (name.starts_with(' ')) return Operation::kLoad;
  if (name == "=") return Operation::kStore;
  constexpr std::array<std::string_view, 7> kUpdates{"++", "--", "+=", "-=", "&=", "|=", "^="};
  return std::ranges::count(kUpdates, name) > 0 ? std::optional(Operation::kUpdate) : std::nullopt;
}

/// The number is a builtin's argument: __ATOMIC_RELAXED is 0.
inline std::optional<Order> order_numbered(std::size_t number) {
  constexpr std::array kOrders{Order::kRelaxed, Order::kAcquire, Order::kAcquire,
                               Order::kRelease, Order::kAcqRel,  Order::kSeqCst};
  return number < kOrders.size() ? std::optional(kOrders.at(number)) : std::nullopt;
}

/// Takes "acquire", "memory_order_acquire" or "__ATOMIC_ACQUIRE".
inline std::optional<Order> order_named(std::string_view name) {
  constexpr std::array<std::string_view, 6> kLower{"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  constexpr std::array<std::string_view, 6> kUpper{"RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"};
  const auto& names = strip_prefix(name, "__ATOMIC_") ? kUpper : kLower;
  strip_prefix(name, "memory_order_");
  return order_numbered(static_cast<std::size_t>(std::ranges::find(names, name) - names.begin()));
}

/// Takes the call's order arguments, each empty if it is not a constant. Without any, the call is seq_cst.
inline void set_orders(WrittenCall& call, const std::vector<std::optional<Order>>& given) {
  call.order = given.empty() ? Order::kSeqCst : given.front();
  if (!given.empty() && !given.back()) call.order.reset();
  if (call.operation != Operation::kCas || !call.order) return;
  if (given.size() > 1) {
    call.failure = *given.back();
  } else if (call.order == Order::kSeqCst) {
    call.failure = Order::kSeqCst;
  } else {
    call.failure = acquires(*call.order) ? Order::kAcquire : Order::kRelaxed;
  }
}

}  // namespace fencepost::checker
