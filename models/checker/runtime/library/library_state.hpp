// What the modelled libraries keep outside the program's memory. It starts afresh with each execution.
#pragma once

#include <string>
#include <vector>

#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

struct Callback {
  void (*function)(void*);
  void* argument;
};

/// What exists of a thread from when it is made, and what others can change.
struct Handle {
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;  ///< And in the end its result.
  std::size_t stack_size = layout::kUsualStackSize;
  ThreadId id_of = 0;          ///< The first thread to have had its id.
  ThreadId holder = 0;         ///< The latest to have the id that this one was the first to have.
  bool id_is_exposed = false;  ///< The program has hashed the id that this one was the first to have.
  bool detached = false;
  bool joined = false;
};

struct HeldLock {
  const void* object = nullptr;
  bool is_standard = false;  ///< It is one of C++'s mutexes.
};

struct ThreadLibraryState {
  std::vector<Callback> destructors;  ///< Of thread_local objects.
  std::vector<void*> specific;        ///< By pthread key.
  std::vector<HeldLock> held_locks;
  const void* standard_lock = nullptr;  ///< The one of C++'s mutexes that it last set out to lock.
  Address unwinds_from = 0;             ///< The lowest stack pointer at which something now in flight was thrown.
  Caller exits_from{};                  ///< Where it called `exit`.
  bool cancellation_disabled = false;

  void transfer(auto& archive) {
    archive.items(destructors);
    archive.items(specific);
    archive.items(held_locks);
    archive.values(standard_lock, unwinds_from, exits_from, cancellation_disabled);
  }
};

struct LibraryState {
  std::string output;
  std::string errors;
  std::vector<Callback> exit_handlers;
  std::vector<void (*)(void*)> key_destructors;  ///< Of the keys that the execution has made.
  bool random_is_seeded = false;
  bool took_revised_steps = false;
  bool streams_are_unsynchronised = false;  ///< By std::ios::sync_with_stdio(false).

  void transfer(auto& archive) {
    archive.length(output);
    archive.length(errors);
    archive.items(exit_handlers);
    archive.items(key_destructors);
    archive.values(random_is_seeded, took_revised_steps, streams_are_unsynchronised);
  }
};

}  // namespace fencepost::checker
