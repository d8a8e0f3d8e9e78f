// Includes the tree's own header, with one load made stronger.
//
// Assumes: utilities/lockFreeStack.hpp, top(): the load is an acquire. pop() relies on an address dependency there,
//   which processors respect and C++ does not.
#pragma once

#include "runtime/atomic.hpp"

namespace fencepost::hotspot {

struct AtomicWithDependency : Atomic {
  template <class T>
  FENCEPOST_INLINE static T load(const volatile T* at) {
    return load_acquire(at);
  }
};

constexpr bool is_top(const char* name) { return name[0] == 't' && name[1] == 'o' && name[2] == 'p' && name[3] == 0; }

}  // namespace fencepost::hotspot

#define Atomic \
  std::conditional_t<fencepost::hotspot::is_top(__func__), fencepost::hotspot::AtomicWithDependency, ::Atomic>
#include_next "utilities/lockFreeStack.hpp"
#undef Atomic
