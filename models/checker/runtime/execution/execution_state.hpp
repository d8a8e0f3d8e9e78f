// All that an execution changes. Each part names its own state once, in its `transfer`: see archive.hpp.
#pragma once

#include <array>

#include "models/checker/runtime/execution/globals_backup.hpp"
#include "models/checker/runtime/execution/locations.hpp"
#include "models/checker/runtime/execution/shadow.hpp"
#include "models/checker/runtime/execution/thread.hpp"
#include "models/checker/runtime/library/library_state.hpp"
#include "models/checker/runtime/marks/marked_bytes.hpp"

namespace fencepost::checker {

class Threads {
 public:
  Threads() {
    for (std::size_t id = 0; id < all_.size(); ++id) all_[id].name(static_cast<ThreadId>(id));
  }

  Thread& operator[](ThreadId id) { return all_[id]; }

  void make(ThreadId id, const Handle& handle) {
    sets_.made |= only(id);
    all_[id].handle = handle;
  }
  void note_spawn(ThreadId id) {
    sets_.spawned |= only(id);
    sets_.unjoined |= only(id);
  }
  void note_join(ThreadId id) { sets_.unjoined &= ~only(id); }

  [[nodiscard]] ThreadSet spawned() const { return sets_.spawned; }
  /// Whether some other thread may be running, as far as the running one knows.
  [[nodiscard]] bool are_concurrent() const { return (sets_.unjoined & (sets_.unjoined - 1)) != 0; }

  /// A thread is reset only as it starts, so this leaves out those that have not.
  void transfer(auto& archive, ThreadSet started, ThreadSet finished) {
    archive.values(sets_);
    for_each_thread(sets_.made, [&](ThreadId id) {
      archive.values(all_[id].handle);
      if ((started & only(id)) != 0) all_[id].transfer(archive, (finished & only(id)) != 0);
    });
  }

 private:
  struct Sets {
    ThreadSet made = only(0);
    ThreadSet spawned = only(0);
    ThreadSet unjoined = only(0);
  } sets_;
  std::array<Thread, kMaxThreads> all_;
};

struct ExecutionState {
  Threads threads;
  GlobalsBackup globals;
  Shadow shadow{globals};
  Locations locations;
  LibraryState library;
  MarkedBytes marked_bytes;
  ThreadSet deciders = 0;     ///< The threads whose branches have shown something of the environment.
  std::size_t allocated = 0;  ///< The bytes of all heaps, freed ones too.
  std::uint64_t work = 0;     ///< What the execution has cost so far, in plain accesses.

  void transfer(auto& archive, ThreadSet started, ThreadSet finished) {
    globals.transfer(archive);
    shadow.transfer(archive);
    locations.transfer(archive);
    library.transfer(archive);
    marked_bytes.transfer(archive);
    archive.values(deciders, allocated, work);
    threads.transfer(archive, started, finished);
  }
};

}  // namespace fencepost::checker
