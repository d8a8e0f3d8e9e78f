#include "models/checker/runtime/execution/pointers.hpp"

#include <span>

#include "models/checker/runtime/loops/frame_state.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

Range bytes_of_items(const auto& items) {
  return {address_of(items.data()), address_of(items.data()) + std::span(items).size_bytes()};
}

void visit_stack(const Thread& thread, const Caller& caller, const std::function<void(Range)>& visit) {
  const Range stack = layout::stack(thread.id());
  const bool is_on_record = !is_at_a_branch(thread);
  if (is_on_record && FrameState(caller, stack, executable().image).for_each_live_part(visit)) return;
  // It is inside a library, whose frames say nothing of what is live.
  const bool is_running = &thread == runtime.scheduler.running();
  visit({address_of(is_running ? __builtin_frame_address(0) : thread.fiber.context), stack.end});
}

}  // namespace

void for_each_root(const std::function<void(Range)>& visit) {
  runtime.state.globals.for_each_written(visit);
  visit(bytes_of_items(runtime.state.library.exit_handlers));
  const Graph& graph = runtime.scheduler.graph();
  for_each_thread(runtime.scheduler.started(), [&](ThreadId id) {
    const Thread& thread = runtime.state.threads[id];
    const bool has_finished = thread.performed() > 0 && graph[thread.context].kind() == Kind::kFinish;
    if (!thread.handle.joined && !(has_finished && thread.handle.detached))
      visit({address_of(&thread.handle.argument), address_of(&thread.handle.argument + 1)});
    if (has_finished && !graph[thread.context].action.all) return;
    for (const Module& module : program_modules()) visit(thread.fiber.thread_locals(module));
    visit(bytes_of_items(thread.library.specific));
    // The frames that called `exit` are still there, and those of a main that has returned are not.
    const Caller& caller = has_finished ? thread.library.exits_from : thread.caller;
    if (!has_finished || caller.pc != 0) visit_stack(thread, caller, visit);
  });
}

bool may_be_pointed_to(Range target) {
  bool found = false;
  const auto look_in = [&](Range memory) {
    for_each_pointer(memory, [&](Address pointer) { found |= target.contains(pointer); });
  };
  for_each_root(look_in);
  for_each_thread(runtime.scheduler.started(), [&](ThreadId id) {
    for (const Block& block : runtime.state.threads[id].arena.blocks()) {
      if (!block.freed && !found) look_in(block.bytes());
    }
  });
  return found;
}

}  // namespace fencepost::checker
