// What the runtime puts in place of the functions that a checked program imports.
#pragma once

#include <pthread.h>

#include <array>
#include <ctime>
#include <string_view>
#include <unordered_map>

#include "models/checker/runtime/execution/native_program.hpp"

/// A scratch register can end up in the program's state, as when Clang pushes one to align the stack.
#define FENCEPOST_CLEARS_REGISTERS __attribute__((zero_call_used_regs("all-gpr")))

/// For the functions that instrumented code calls by name. They must also work while no search is running.
#define FENCEPOST_EXPORT extern "C" __attribute__((visibility("default"))) FENCEPOST_CLEARS_REGISTERS

namespace fencepost::checker {

/// Clears the dead stack. What the runtime leaves there would show through the gaps in the program's next frames, and
/// make two rounds of a loop look different.
[[gnu::noinline]] inline void wipe_dead_stack() {
  std::array<Value, 48> dead;
#pragma GCC unroll 48
  for (Value& word : dead) *static_cast<volatile Value*>(&word) = 0;
}

/// Wraps a function that the program may call within a round of a loop.
template <auto kFunction>
struct Tidy;

template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Tidy<kFunction> {
  [[gnu::always_inline]] static Result call(Arguments... arguments) {
    if (!program.self->careful) return kFunction(arguments...);
    return carefully(arguments...);
  }

 private:
  [[gnu::noinline]] static Result inner(Arguments... arguments) {
    program.settle();
    return kFunction(arguments...);
  }

  [[gnu::noinline]] FENCEPOST_CLEARS_REGISTERS static Result carefully(Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      inner(arguments...);
      wipe_dead_stack();
      asm("");  // A tail call would skip clearing the registers.
    } else {
      const Result result = inner(arguments...);
      wipe_dead_stack();
      return result;
    }
  }
};

class Interceptors {
 public:
  struct Entry {
    Address function;
    bool is_event;  ///< It may call NativeProgram::act, so its caller must be recorded.
  };

  template <auto kFunction>
  void event(std::string_view name) {
    entries[name] = {reinterpret_cast<Address>(&Tidy<kFunction>::call), true};
  }
  template <auto kFunction>
  void plain(std::string_view name) {
    entries[name] = {reinterpret_cast<Address>(&Tidy<kFunction>::call), false};
  }
  /// A variadic function cannot be wrapped, so it must begin with NativeProgram::leave_stretch or ::settle.
  template <class Function>
  void variadic(std::string_view name, Function* function) {
    entries[name] = {reinterpret_cast<Address>(function), true};
  }

  std::unordered_map<std::string_view, Entry> entries;
};

void add_allocation(Interceptors& table);
void add_atomics(Interceptors& table);
void add_clocks(Interceptors& table);
void add_cxx_library(Interceptors& table);
void add_locks(Interceptors& table);
void add_output(Interceptors& table);
void add_strings(Interceptors& table);
void add_threads(Interceptors& table);
void add_waits(Interceptors& table);

inline void reads(const void* address, std::size_t size) {
  program.access(address_of(address), size, AccessType::kRead);
}
inline void writes(const void* address, std::size_t size) {
  program.access(address_of(address), size, AccessType::kWrite);
}
std::size_t read_string(const char* text);
std::size_t read_at_most(const char* text, std::size_t most);

template <int kResult>
int just_return() {
  return kResult;
}

/// The bottom frame of every thread.
void run_thread();
pid_t thread_number();
[[noreturn]] void exit_process(int status);

void* allocate(std::size_t size);

Value atomic_load(Address address, unsigned size, Order order);
void atomic_store(Address address, unsigned size, Value value, Order order);
void atomic_fence(Order order);

/// Puts a step in one order with all others on the same key, and returns how many came before. With kRelaxed that
/// implies no synchronisation.
std::uint64_t take_turn(const void* key, Order order);

int lock_mutex(pthread_mutex_t* mutex);
int unlock_mutex(pthread_mutex_t* mutex);

Nanoseconds to_nanoseconds(const timespec& time);
Nanoseconds current_time();
bool has_passed(Nanoseconds deadline);
/// Moves the clock to the end of a wait that ran out.
void time_out(Nanoseconds deadline);

}  // namespace fencepost::checker
