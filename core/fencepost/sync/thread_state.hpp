// All that the core keeps for each thread.
#pragma once

namespace fencepost {

class WorkerSession;

namespace detail {

class Role;

struct ThreadState {
  Role* roles = nullptr;  // Those that it holds, latest first.
  unsigned no_safepoint_depth = 0;
  const WorkerSession* session = nullptr;
};

}  // namespace detail
}  // namespace fencepost

// Visible, and with a C name that core/CMakeLists.txt exports from programs, so that a process has one however its
// libraries are built. A program that is linked without that has one apart from the libraries that it opens, and so a
// Safepoint keeps to the copy of the code that made it.
extern "C" {
[[gnu::visibility("default")]] constinit inline thread_local fencepost::detail::ThreadState fencepost_this_thread;
}
