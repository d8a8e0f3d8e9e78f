// What the modelled libraries keep outside the program's memory. It starts afresh with each execution.
#pragma once

#include <string>
#include <vector>

namespace fencepost::checker {

struct Callback {
  void (*function)(void*);
  void* argument;
};

/// What exists of a thread from when it is made, and what others can change.
struct Handle {
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;  ///< And in the end its result.
  bool detached = false;
  bool joined = false;
};

struct ThreadLibraryState {
  std::vector<Callback> destructors;  ///< Of thread_local objects.
  std::vector<void*> specific;        ///< By pthread key.
  bool cancellation_disabled = false;

  void transfer(auto& archive) {
    archive.items(destructors);
    archive.items(specific);
    archive.values(cancellation_disabled);
  }
};

struct LibraryState {
  std::string output;
  std::string errors;
  std::vector<Callback> exit_handlers;
  std::vector<void (*)(void*)> key_destructors;  ///< Of the keys that the execution has made.
  int futex_wakes = 0;
  bool random_is_seeded = false;

  void transfer(auto& archive) {
    archive.length(output);
    archive.length(errors);
    archive.items(exit_handlers);
    archive.items(key_destructors);
    archive.values(futex_wakes, random_is_seeded);
  }
};

}  // namespace fencepost::checker
