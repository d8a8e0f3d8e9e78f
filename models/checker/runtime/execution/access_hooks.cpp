// The hooks for plain accesses. They are most of a search's calls, so they go straight to the fast path.
#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/execution/variables.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/block_order.hpp"

namespace fencepost::checker {
namespace {

template <std::size_t kSize, AccessType kType>
void on_access(Address address) {
  Thread& thread = running_thread();
  // The load itself may have been deleted as unused, and a bad address must still fault.
  if (kType == AccessType::kRead) static_cast<void>(*pointer_to<volatile char>(address));
  if (thread.slow_path || address % 8 + kSize > 8) return check_access(address, kSize, kType);
  check_word(thread, address, kSize, kType);
}

template <AccessType kType>
void on_long_access(Address address, std::size_t size) {
  check_access(address, size, kType);
}

// A destructor sets the pointer to the table that it already points to, which no call can notice.
void on_vptr_write(Address address, Address table) {
  check_access(address, sizeof table, *pointer_to<Address>(address) == table ? AccessType::kRead : AccessType::kWrite);
}

void on_out_of_bounds() { context::fail(FaultKind::kInvalidAccess, kOutOfBounds); }

// An access that is still within the block's room is left to the shadow memory, which can say more about it. A pointer
// into a freed block, or just before a live one, may be the start of arithmetic that is meant to leave it.
void on_index(Address base, Address address, std::size_t size) {
  if (size == 0) return;
  if (!layout::is_in_a_heap(base)) return crosses_a_gap(base, address) ? on_out_of_bounds() : void();
  const Block* block = find_block(base);
  if (block == nullptr || address - block->address < block->room) return;
  if (!block->freed && base <= block->bytes().end)
    context::fail(FaultKind::kInvalidAccess, "an index leaves its block");
}

void on_comparison(Address one, Address other) { runtime.options.reuses.note_comparison(one, other, false); }

int on_ordering(Address one, Address other) {
  runtime.options.reuses.note_comparison(one, other, true);
  return static_cast<int>(is_order_reversed(one, other));
}

void on_unmodelled(const char* what) { context::unmodelled(what); }

}  // namespace

void add_access_hooks(Interceptors& table) {
  table.plain({"__fencepost_read1"}, on_access<1, AccessType::kRead>);
  table.plain({"__fencepost_read2"}, on_access<2, AccessType::kRead>);
  table.plain({"__fencepost_read4"}, on_access<4, AccessType::kRead>);
  table.plain({"__fencepost_read8"}, on_access<8, AccessType::kRead>);
  table.plain({"__fencepost_read"}, on_long_access<AccessType::kRead>);
  table.plain({"__fencepost_write1"}, on_access<1, AccessType::kWrite>);
  table.plain({"__fencepost_write2"}, on_access<2, AccessType::kWrite>);
  table.plain({"__fencepost_write4"}, on_access<4, AccessType::kWrite>);
  table.plain({"__fencepost_write8"}, on_access<8, AccessType::kWrite>);
  table.plain({"__fencepost_write"}, on_long_access<AccessType::kWrite>);
  table.plain({"__fencepost_write_vptr"}, on_vptr_write);
  table.plain({"__fencepost_check_index"}, on_index);
  table.plain({"__fencepost_out_of_bounds"}, on_out_of_bounds);
  table.plain({"__fencepost_begin_variable"}, begin_variable);
  table.plain({"__fencepost_end_variable"}, end_variable);
  table.plain({"__fencepost_division_by_zero"}, +[] { context::fail(FaultKind::kCrash, "division by zero"); });
  table.plain({"__fencepost_gap"}, add_gap);
  table.plain({"__fencepost_compare"}, on_comparison);
  table.event({"__fencepost_is_order_reversed"}, on_ordering);
  table.plain({"__fencepost_expose"}, context::note_exposure);
  table.plain({"__fencepost_unmodelled"}, on_unmodelled);
  table.plain({"__fencepost_input"}, context::input_byte);
}

}  // namespace fencepost::checker
