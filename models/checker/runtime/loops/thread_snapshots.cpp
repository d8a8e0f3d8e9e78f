#include "models/checker/runtime/loops/thread_snapshots.hpp"

#include <algorithm>
#include <cstring>

#include "models/checker/runtime/loops/frame_state.hpp"
#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

FrameState frames_of(const Thread& thread) { return {thread.caller, layout::stack(thread.id()), executable().image}; }

bool same_request(const Action& a, const Action& b) {
  return a.kind == b.kind && a.op == b.op && a.location == b.location && a.offset == b.offset && a.size == b.size &&
         a.operand == b.operand && a.expected == b.expected && a.order == b.order && a.failure == b.failure;
}

void begin_watching(Thread& thread) {
  LoopWindow& window = thread.window;
  window.watched = true;
  window.first_watched = thread.performed();
  const Action& action = runtime.scheduler.pending_action(thread);
  if (!action.accesses()) return;
  window.log(runtime.state.locations.address(action), action.size,
             action.kind == Kind::kLoad ? AccessType::kAtomicRead : AccessType::kAtomicWrite);
}

}  // namespace

void copy_state(const Thread& thread, ThreadSnapshot& snapshot) {
  snapshot.activity = thread;
  snapshot.action = runtime.scheduler.pending_action(thread);
  snapshot.error_number = thread.fiber.error_number();
  snapshot.stack_pointer = thread.fiber.context;
  snapshot.stack.assign(static_cast<std::byte*>(snapshot.stack_pointer), pointer_to(layout::stack(thread.id()).end));
  snapshot.accesses = thread.window.accesses.size();
  snapshot.mark_changes = thread.window.mark_changes.size();
}

void take_snapshot(Thread& thread) {
  LoopWindow& window = thread.window;
  const int index = thread.performed();
  std::size_t bytes = window.watched && index > window.oldest() ? window.snapshot(index - 1).bytes_so_far : 0;
  if (bytes > LoopWindow::kMostStackBytes) {
    window.begin_at(index);
    bytes = 0;
  }
  if (!window.watched) begin_watching(thread);
  ThreadSnapshot& snapshot = window.new_snapshot(index);
  copy_state(thread, snapshot);
  snapshot.bytes_so_far = bytes + snapshot.stack.size();
  snapshot.fingerprint = state_fingerprint(thread);
  snapshot.same_state_at = INT_MIN;
  if (snapshot.action.kind != Kind::kFence || !snapshot.action.internal) return;
  int earlier = index - 1;
  while (earlier >= window.oldest() && thread.sites[static_cast<std::size_t>(earlier)] != thread.site()) --earlier;
  if (earlier >= window.oldest() && is_back_at(thread, earlier)) snapshot.same_state_at = earlier;
}

void undo(std::span<const LoggedAccess> accesses) {
  for (std::size_t i = accesses.size(); i-- > 0;) {
    if (accesses[i].writes) write_memory(accesses[i].address, accesses[i].size, accesses[i].old);
  }
}

void rewind(Thread& thread, const ThreadSnapshot& snapshot) {
  undo(thread.window.accesses_since(snapshot));
  thread.window.accesses.resize(snapshot.accesses);
  std::memcpy(snapshot.stack_pointer, snapshot.stack.data(), snapshot.stack.size());
  static_cast<Activity&>(thread) = snapshot.activity;
  thread.fiber.context = snapshot.stack_pointer;
  thread.fiber.error_number() = snapshot.error_number;
  thread.fiber.innermost_frame() = thread.caller.frame;
  runtime.scheduler.pending_action(thread) = snapshot.action;
}

void share_with_snapshots(const Locations::Object& object) {
  if (!layout::kAll.contains(object.address)) return;
  Thread& owner = runtime.state.threads[layout::owner(object.address)];
  const Range stack = layout::stack(owner.id());
  if (!owner.window.watched || !stack.contains(object.address)) return;
  for (int index = owner.window.oldest(); index < owner.performed(); ++index) {
    std::vector<std::byte>& copy = owner.window.snapshot(index).stack;
    const std::size_t depth = stack.end - object.address;
    if (depth <= copy.size()) std::memcpy(copy.data() + copy.size() - depth, pointer_to(object.address), object.size);
  }
}

bool is_at_a_branch(const Thread& thread) {
  const Action& action = runtime.scheduler.pending_action(thread);
  return action.kind == Kind::kWake && action.internal;
}

std::uint64_t state_fingerprint(const Thread& thread) {
  const Action& action = runtime.scheduler.pending_action(thread);
  return (is_at_a_branch(thread) ? 0 : frames_of(thread).fingerprint()) ^
         (std::uint64_t{action.location} << 8U | static_cast<std::uint8_t>(action.kind));
}

bool is_in_state(const Thread& thread, const ThreadSnapshot& snapshot) {
  return !is_at_a_branch(thread) && thread.caller == snapshot.activity.caller &&
         thread.fiber.error_number() == snapshot.error_number &&
         same_request(runtime.scheduler.pending_action(thread), snapshot.action) &&
         frames_of(thread).is_as_in(snapshot.stack);
}

// Only the first write to a byte knows what it held before them all.
bool changed_memory(std::span<const LoggedAccess> accesses, const LoggedAccess& access) {
  Value changed = access.writes ? read_memory(access.address, access.size) ^ access.old : 0;
  for (const LoggedAccess* earlier = accesses.data(); earlier != &access && changed != 0; ++earlier) {
    if (!earlier->writes) continue;
    const Address end = std::min(earlier->address + earlier->size, access.address + access.size);
    for (Address byte = std::max(earlier->address, access.address); byte < end; ++byte) {
      changed &= ~(Value{0xff} << 8 * (byte - access.address));
    }
  }
  return changed != 0;
}

bool is_dead(const Thread& thread, const LoggedAccess& access) {
  return frames_of(thread).is_dead({access.address, access.address + access.size});
}

}  // namespace fencepost::checker
