// HotSpot's checks. A failed one is a fault, reported with its condition and its unformatted message.
// Standard C's assert(condition) works too.
#pragma once

extern "C" [[noreturn]] void __fencepost_fail(const char* message);

namespace fencepost::hotspot {

/// The checker takes no assertion for a control dependency, since a release build has none. HotSpot's two builds are
/// checked one by one, so here the branch counts, and a load of its own is what shows it.
[[noreturn]] __attribute__((always_inline)) inline void fail_in_debug_build(const char* message) {
  static int branch_taken;
  __atomic_load_n(&branch_taken, __ATOMIC_RELAXED);
  __fencepost_fail(message);
}

}  // namespace fencepost::hotspot

#define FENCEPOST_FIRST(first, ...) first
#define FENCEPOST_CHECK(fail, text, condition, ...) \
  ((condition) ? (void)0 : fail(text __VA_OPT__(": " FENCEPOST_FIRST(__VA_ARGS__))))

#define guarantee(condition, ...) FENCEPOST_CHECK(__fencepost_fail, #condition, condition, __VA_ARGS__)
#define guarantee_with_errno(condition, message) guarantee(condition, message)
#define fatal(...) __fencepost_fail("fatal: " FENCEPOST_FIRST(__VA_ARGS__))
#define ShouldNotReachHere() fatal("should not reach here")
#define ShouldNotCallThis() fatal("should not call this")
#define Unimplemented() fatal("unimplemented")
#define STATIC_ASSERT(...) static_assert(__VA_ARGS__)

#ifdef ASSERT
#define vmassert(condition, ...) \
  FENCEPOST_CHECK(fencepost::hotspot::fail_in_debug_build, #condition, condition, __VA_ARGS__)
#else
#define vmassert(...) ((void)0)
#endif
#define precond(condition) vmassert(condition, "precondition")
#define postcond(condition) vmassert(condition, "postcondition")
#undef assert
#define assert vmassert
