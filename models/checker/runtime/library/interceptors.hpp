// The table of what the runtime puts in place of the functions that a checked program imports, by their exact names.
#pragma once

#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "models/checker/runtime/library/thread_context.hpp"

namespace fencepost::checker {

class Interceptors {
 public:
  struct Entry {
    Address function;
    bool is_event;  ///< It may perform one, so its caller must be recorded.
    bool takes_marks = false;
  };
  using Names = std::initializer_list<std::string_view>;

  template <class Function>
  void event(Names names, Function* function) {
    for (const std::string_view name : names) entries[name] = {reinterpret_cast<Address>(function), true};
  }
  template <class Function>
  void plain(Names names, Function* function) {
    for (const std::string_view name : names) entries[name] = {reinterpret_cast<Address>(function), false};
  }

  /// For an event that takes the marks of its arguments: see marks/calls.hpp.
  template <class Function>
  void marked(Names names, Function* function) {
    for (const std::string_view name : names) entries[name] = {reinterpret_cast<Address>(function), true, true};
  }

  std::unordered_map<std::string_view, Entry> entries;
};

// One for each file of this folder.
void add_access_hooks(Interceptors& table);
void add_allocation(Interceptors& table);
void add_atomics(Interceptors& table);
void add_barriers(Interceptors& table);
void add_clocks(Interceptors& table);
void add_conditions(Interceptors& table);
void add_containers(Interceptors& table);
void add_exceptions(Interceptors& table);
void add_exits(Interceptors& table);
void add_futexes(Interceptors& table);
void add_locks(Interceptors& table);
void add_mark_hooks(Interceptors& table);
void add_marked_calls(Interceptors& table);
void add_once(Interceptors& table);
void add_output(Interceptors& table);
void add_semaphores(Interceptors& table);
void add_strings(Interceptors& table);
void add_threads(Interceptors& table);
void add_unseen_calls(Interceptors& table);
void add_waits(Interceptors& table);

template <int kResult>
int just_return() {
  return kResult;
}

/// `use` completes "... depends on uninitialised memory".
void require_initialised_bytes(const void* bytes, std::size_t size, std::string_view use);
/// A read on whose bytes a function's result turns.
void inspect(const void* bytes, std::size_t size);

/// Each announces the bytes that it reads, and returns the string's length.
std::size_t read_string(const char* text);
std::size_t read_at_most(const char* text, std::size_t most);

/// malloc, which may be the program's own.
void* allocate_for_program(std::size_t size);

/// For memcpy and strcpy. An object may be assigned to itself.
void require_apart(Address to, Address from, std::size_t size);

/// Aborts as _FORTIFY_SOURCE does, if a buffer has too little room.
void require_room(std::size_t needed, std::size_t room);

}  // namespace fencepost::checker
