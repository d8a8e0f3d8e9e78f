// The hooks for operations on marked values, for their uses, and for marks in memory.
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

// The instruction stands for an opaque function.
Mark on_operation(MarkForm form, Mark first_mark, Mark second_mark, std::uint64_t first, std::uint64_t second) {
  return runtime.terms.operate(form, {first, first_mark}, {second, second_mark},
                               address_of(__builtin_return_address(0)));
}

Mark on_wide_operation(MarkForm form, Mark first_mark, Mark second_mark, std::uint64_t first, std::uint64_t second,
                       std::uint64_t first_high, std::uint64_t second_high) {
  return runtime.terms.operate(form, {Halves{first, first_high}.joined(), first_mark},
                               {Halves{second, second_high}.joined(), second_mark},
                               address_of(__builtin_return_address(0)));
}

std::uint64_t on_settle(Mark mark, std::uint64_t value, unsigned width, Purpose purpose) {
  constexpr std::string_view kNumber = "an index, a size or a case";
  if (mark == kUnmarked) return value;
  if (width == 0) {
    require_initialised_bits(mark, ~Value{0}, kNumber);
    context::unmodelled("a vector or a 128-bit number that depends on the time decides something");
  }
  switch (purpose) {
    case Purpose::kBranch:
      return decide({value, mark}) ? 1 : 0;
    case Purpose::kDivisor:
      require_initialised_bits(mark, low_ones(width), "a divisor");
      return decide(runtime.terms.apply(MarkOp::kEqual, {value, mark}, {}, width)) ? 0
                                                                                   : std::max<std::uint64_t>(value, 1);
    case Purpose::kPointer:
      return mark == kUninitialised && is_filled(value) ? value : settle_number({value, mark}, width, "a pointer");
    case Purpose::kTableIndex:
      require_initialised_bits(mark, low_ones(width), kNumber);
      return runtime.terms.varies(mark) && runtime.options.environment.role == Environment::Role::kExplored ? 0 : value;
    case Purpose::kNumber:
      break;
  }
  return settle_number({value, mark}, width, kNumber);
}

Mark on_load_of_number(Address address, std::size_t size) {
  const Mark mark = load_mark(address, size);
  if (mark == kUnmarked || runtime.options.observer == nullptr) return mark;
  const auto is_unset = [&](std::size_t at) {
    return at < sizeof(Value) && (runtime.terms[mark].uninitialised >> 8 * at & UINT8_MAX) != 0;
  };
  std::size_t first = 0;
  while (first < size && !is_unset(first)) ++first;
  while (size > first && !is_unset(size - 1)) --size;
  if (first < size) runtime.options.observer->noted(Operation::kUninitialisedRead, address + first, size - first);
  return mark;
}

void on_copy(Address to, Address from, std::size_t size, int may_overlap) {
  if (may_overlap == 0) require_apart(to, from, size);
  copy_marks(to, from, size);
}

void on_load_of_pointer(Address address) {
  if (holds_varying_bytes(address, sizeof address))
    context::unmodelled("a value that depends on the time is copied as a pointer");
}

}  // namespace

void add_mark_hooks(Interceptors& table) {
  table.plain({"__fencepost_load_mark"}, on_load_of_number);
  table.plain({"__fencepost_load_pointer"}, on_load_of_pointer);
  table.plain({"__fencepost_store_mark"}, store_mark);
  table.plain({"__fencepost_copy_marks"}, on_copy);
  table.plain({"__fencepost_write_uninitialised"}, write_uninitialised);
  table.plain({"__fencepost_operate"}, on_operation);
  table.plain({"__fencepost_operate_wide"}, on_wide_operation);
  table.event({"__fencepost_settle"}, on_settle);
}

}  // namespace fencepost::checker
