// What the runtime knows of one thread of the program.
#pragma once

#include <vector>

#include "models/checker/runtime/execution/activity.hpp"
#include "models/checker/runtime/execution/arena.hpp"
#include "models/checker/runtime/execution/history.hpp"
#include "models/checker/runtime/library/library_state.hpp"
#include "models/checker/runtime/loops/loop_window.hpp"
#include "models/checker/runtime/process/fiber.hpp"

namespace fencepost::checker {

struct Thread : Activity {
  // The state of the running execution.
  Handle handle;
  Fiber fiber;
  Arena arena;
  LoopWindow window;
  std::vector<Address> sites;  ///< Where each event was performed, as `site()` gives it.
  std::vector<Comparison> comparisons;
  History history;
  ThreadLibraryState library;
  bool slow_path = false;  ///< Plain accesses need more than a check for races: see `choose_path`.

  // What outlasts an execution.
  std::vector<ThreadId> child_ids;
  int endless_at = -1;  ///< The epoch in which it once ran into an endless loop.

  /// Others can still reach the heap, the comparisons and the history of a finished thread. The last no longer changes.
  template <class Archive>
  void transfer(Archive& archive, bool finished) {
    arena.transfer(archive);
    archive.items(comparisons);
    if (finished) return;
    archive.base(static_cast<Activity&>(*this));
    archive.values(slow_path);
    accessor.thread = id_;
    archive.length(sites);
    library.transfer(archive);
    history.transfer(archive);
    window.transfer(archive, performed());
    if constexpr (!Archive::kResets) fiber.transfer(archive, id_);
  }

  void name(ThreadId id) {
    id_ = id;
    arena = Arena(layout::heap(id));
  }
  [[nodiscard]] ThreadId id() const { return id_; }

  /// The calling instruction, with the depth of the stack to tell apart the callers of a shared function.
  [[nodiscard]] Address site() const {
    return caller.pc ^ (layout::stack(id_).end - caller.stack_pointer) << kDepthShift;
  }
  static Address pc_of(Address site) { return site & ((Address{1} << kDepthShift) - 1); }

 private:
  static constexpr unsigned kDepthShift = 40;

  ThreadId id_ = 0;
};

}  // namespace fencepost::checker
