#include "models/checker/runtime/loops/thread_snapshots.hpp"

#include <algorithm>
#include <cstring>

#include "models/checker/abi/dead_state.hpp"
#include "models/checker/runtime/execution/native_program.hpp"

namespace fencepost::checker {
namespace {

bool same_request(const Action& a, const Action& b) {
  return a.kind == b.kind && a.op == b.op && a.location == b.location && a.offset == b.offset && a.size == b.size &&
         a.operand == b.operand && a.expected == b.expected && a.order == b.order && a.failure == b.failure;
}

bool is_first_write(std::span<const LoggedAccess> accesses, const LoggedAccess& write) {
  return std::none_of(accesses.data(), &write,
                      [&](const LoggedAccess& earlier) { return earlier.writes && earlier.covers(write); });
}

// Calls `body` with each marker after the thread's call, and the bytes that it names, if any.
template <class Body>
void for_each_dead(const Caller& caller, Body body) {
  constexpr std::size_t kPrefix = DeadState::kNoOp.size();
  for (Address at = caller.pc; std::memcmp(pointer_to(at), DeadState::kNoOp.data(), kPrefix) == 0;
       at += kPrefix + sizeof(DeadState)) {
    DeadState dead{};
    std::memcpy(&dead, pointer_to(at + kPrefix), sizeof dead);
    if (dead.mark != DeadState::kMark) return;
    const Address base = dead.base == DeadState::kFramePointer ? caller.frame_pointer : caller.registers[dead.base];
    const Address begin = base + static_cast<Address>(dead.offset);
    body(dead, Range{begin, begin + dead.size});
  }
}

}  // namespace

void copy_state(const Thread& thread, Checkpoint& checkpoint) {
  checkpoint.index = thread.performed();
  checkpoint.caller = thread.caller;
  checkpoint.action = program.pending_action(thread.id());
  checkpoint.context = thread.fiber.context;
  checkpoint.stack.assign(static_cast<std::byte*>(checkpoint.context), pointer_to(layout::stack(thread.id()).end));
  checkpoint.accesses = thread.stretch.accesses.size();
  checkpoint.clock_readings = thread.clock.readings;
  checkpoint.library_waits = thread.stretch.library_waits;
  checkpoint.heap_calls = thread.stretch.heap_calls;
  checkpoint.live_blocks = thread.stretch.live_blocks;
  checkpoint.retries = thread.arena.retries;
}

void undo(std::span<const LoggedAccess> accesses) {
  for (std::size_t i = accesses.size(); i-- > 0;) {
    if (accesses[i].writes) write_memory(accesses[i].address, accesses[i].size, accesses[i].old);
  }
}

void take_checkpoint(Thread& thread) {
  Stretch& stretch = thread.stretch;
  stretch.checkpoints.resize(Stretch::kLongestRound);
  if (!stretch.watched) {
    stretch.watched = true;
    stretch.first_watched = thread.performed();
    const Action& action = program.pending_action(thread.id());
    if (action.accesses())
      stretch.accesses.push_back({0, program.locations.address(action), action.size, false,
                                  action.kind == Kind::kLoad ? AccessType::kAtomicRead : AccessType::kAtomicWrite});
  }
  copy_state(thread, stretch.checkpoint(thread.performed()));
}

void rewind(Thread& thread, const Checkpoint& checkpoint) {
  undo(accesses_since(thread, checkpoint));
  thread.stretch.accesses.resize(checkpoint.accesses);
  std::memcpy(checkpoint.context, checkpoint.stack.data(), checkpoint.stack.size());
  thread.fiber.context = checkpoint.context;
  thread.caller = checkpoint.caller;
  thread.stretch.library_waits = checkpoint.library_waits;
  thread.arena.retries = checkpoint.retries;
}

void share_with_checkpoints(const Locations::Object& object) {
  if (!layout::kAll.contains(object.address)) return;
  Thread& owner = program.threads[layout::owner(object.address)];
  const Range stack = layout::stack(owner.id());
  if (!owner.stretch.watched || !stack.contains(object.address)) return;
  for (int index = std::max(owner.stretch.first_watched, oldest_index(owner)); index < owner.performed(); ++index) {
    std::vector<std::byte>& copy = owner.stretch.checkpoint(index).stack;
    const std::size_t depth = stack.end - object.address;
    if (depth <= copy.size()) std::memcpy(copy.data() + copy.size() - depth, pointer_to(object.address), object.size);
  }
}

bool is_in_state(const Thread& thread, const Checkpoint& checkpoint) {
  const Caller& now = thread.caller;
  const Caller& old = checkpoint.caller;
  if (now.pc != old.pc || now.stack_pointer != old.stack_pointer || now.frame_pointer != old.frame_pointer)
    return false;
  if (!same_request(program.pending_action(thread.id()), checkpoint.action)) return false;
  auto registers = old.registers;
  for_each_dead(now, [&](const DeadState& dead, Range bytes) {
    if (bytes.size() == 0) registers[dead.base] = now.registers[dead.base];
  });
  if (registers != now.registers) return false;

  const std::byte* const end = pointer_to(layout::stack(thread.id()).end);
  const std::byte* byte = pointer_to(now.stack_pointer);
  const std::byte* old_byte = checkpoint.stack.data() + checkpoint.stack.size() - (end - byte);
  for (; std::memcmp(byte, old_byte, static_cast<std::size_t>(end - byte)) != 0; ++byte, ++old_byte) {
    std::tie(byte, old_byte) = std::mismatch(byte, end, old_byte);
    if (!is_dead(thread, {0, address_of(byte), 1, true, AccessType::kWrite})) return false;
  }
  return true;
}

bool changed_memory(std::span<const LoggedAccess> accesses, const LoggedAccess& access) {
  return access.writes && read_memory(access.address, access.size) != access.old && is_first_write(accesses, access);
}

bool is_dead(const Thread& thread, const LoggedAccess& access) {
  bool covered = false;
  for_each_dead(thread.caller, [&](const DeadState& /*dead*/, Range bytes) {
    covered |= bytes.contains(access.address) && access.address + access.size <= bytes.end;
  });
  return covered;
}

}  // namespace fencepost::checker
