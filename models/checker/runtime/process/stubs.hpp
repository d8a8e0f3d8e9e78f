// The interface of stubs.S, and the little else that differs between x86-64 and AArch64.
#pragma once

#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cstddef>

#include "models/checker/abi/frames.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

#if defined(__x86_64__)
inline void set_thread_pointer(Address pointer) {
  constexpr unsigned long kHasFsBase = 2;  // Since Linux 5.9.
  constexpr int kSetFs = 0x1002;
  static const bool direct = (getauxval(AT_HWCAP2) & kHasFsBase) != 0;
  if (direct) {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    syscall(SYS_arch_prctl, kSetFs, pointer);
  }
}

inline Address thread_pointer() {
  Address pointer = 0;
  asm volatile("movq %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

inline Address interrupted_at(const ucontext_t& context) {
  return static_cast<Address>(context.uc_mcontext.gregs[REG_RIP]);
}
#else
inline void set_thread_pointer(Address pointer) { asm volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory"); }

inline Address thread_pointer() {
  Address pointer = 0;
  asm volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

inline Address interrupted_at(const ucontext_t& context) { return context.uc_mcontext.pc; }
#endif

/// Where an interceptor was called from.
struct Caller {
  Address pc;
  Address stack_pointer;  ///< Before the call.
  Address frame_pointer;
  FrameLink frame;  ///< The innermost record, which is the caller's own if it was instrumented.

  bool operator==(const Caller&) const = default;
};

inline constexpr std::size_t kEventStubs = 256;
inline constexpr std::size_t kEventStubSize = 64;
inline constexpr std::size_t kLibraryStubs = 2048;
inline constexpr std::size_t kLibraryStubSize = 16;

extern "C" {
[[gnu::visibility("default"),
  gnu::tls_model("initial-exec")]] extern constinit thread_local FrameLink __fencepost_frame;
[[gnu::visibility("default"),
  gnu::tls_model("initial-exec")]] extern constinit thread_local MarkSlots __fencepost_marks;

/// Event stub i fills in *fencepost_caller, and goes on to fencepost_event_targets[i].
void fencepost_event_stubs();
extern Caller* fencepost_caller;
extern std::array<Address, kEventStubs> fencepost_event_targets;

/// Library stub i calls fencepost_before_library_call, and goes on to the address that it returns.
void fencepost_library_stubs();
Address fencepost_before_library_call(unsigned index, Address first_argument, Address second_argument);
}

}  // namespace fencepost::checker
