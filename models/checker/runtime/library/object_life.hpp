// The life of a lock, a condition variable, a semaphore or a barrier: it is initialised once, used, and destroyed when
// nobody uses it. POSIX leaves anything else undefined, and here it is a fault.
//
// Initialising and destroying are plain writes of the first word, which every use accesses. So one that is not ordered
// with a use is a data race, and the checks here need only look at memory.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {

using LockWord = std::uint32_t;

/// Memory holds the latest write, and while a thread holds a lock nobody can make a later one that hides that.
inline LockWord state_of(const volatile void* object) {
  return static_cast<LockWord>(read_memory(address_of(object), sizeof(LockWord)));
}

/// Fails with "<what> <misuse>", unless it is a race or a use of freed memory.
[[noreturn]] void fail_on(const void* object, std::string_view what, std::string_view misuse);

/// Gives `object` the bytes of `initial`. `what` names it in messages, as "a mutex" does.
void begin_life(void* object, const void* initial, std::size_t size, std::string_view what);
void end_life(void* object, std::size_t size, std::string_view what);

/// For an object that zeros initialise, as a static one's do.
void require_alive(const void* object, std::string_view what);
/// For one of those that is larger than a spin lock.
void require_original(const void* object, std::string_view what);
/// For one that only `begin_life` does.
void require_initialised(const void* object, std::string_view what);

template <class Object>
int begin_life(Object* object, const Object& initial, std::string_view what) {
  begin_life(object, &initial, sizeof initial, what);
  return 0;
}

template <class Object>
int end_life(Object* object, std::string_view what) {
  end_life(object, sizeof *object, what);
  return 0;
}

}  // namespace fencepost::checker
