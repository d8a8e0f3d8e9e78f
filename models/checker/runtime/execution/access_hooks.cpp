// The hooks for plain accesses. They are most of a search's calls, so they go straight to the fast path.
#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/library/interceptors.hpp"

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

// A destructor sets the pointer to the table that it already points to, which no call can notice.
void on_vptr_write(Address address, Address table) {
  check_access(address, sizeof table, *pointer_to<Address>(address) == table ? AccessType::kRead : AccessType::kWrite);
}

void on_unmodelled(const char* what) { context::unmodelled(what); }

}  // namespace

void add_access_hooks(Interceptors& table) {
  table.plain({"__fencepost_read1"}, on_access<1, AccessType::kRead>);
  table.plain({"__fencepost_read2"}, on_access<2, AccessType::kRead>);
  table.plain({"__fencepost_read4"}, on_access<4, AccessType::kRead>);
  table.plain({"__fencepost_read8"}, on_access<8, AccessType::kRead>);
  table.plain({"__fencepost_read"}, context::read);
  table.plain({"__fencepost_write1"}, on_access<1, AccessType::kWrite>);
  table.plain({"__fencepost_write2"}, on_access<2, AccessType::kWrite>);
  table.plain({"__fencepost_write4"}, on_access<4, AccessType::kWrite>);
  table.plain({"__fencepost_write8"}, on_access<8, AccessType::kWrite>);
  table.plain({"__fencepost_write"}, context::write);
  table.plain({"__fencepost_write_vptr"}, on_vptr_write);
  table.plain({"__fencepost_unmodelled"}, on_unmodelled);
  table.plain({"__fencepost_input"}, context::input_byte);
}

}  // namespace fencepost::checker
