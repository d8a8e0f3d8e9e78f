// How checked code tells the runtime what state a thread is in, so that two rounds of a loop can be compared.
//
// A function that could lead to an event keeps a FrameRecord on its stack, followed by slots. It copies to a slot each
// IR value that is live across such a call, and before the call it says which slots matter there. So the chain of
// records holds all that the thread's future depends on, besides memory, whatever the code generator does with
// registers.
#pragma once

#include <cstdint>
#include <span>

namespace fencepost::checker {

struct FramePart {
  enum class Kind : std::uint32_t {
    kValues,       ///< The `size` bytes from the slot on.
    kVariable,     ///< The slot points to a local variable of `size` bytes that is within its lifetime.
    kDynamicArea,  ///< The slot points to the end of what `alloca` has taken. It starts at the stack pointer.
    kOverwritten,  ///< The slot points to `size` bytes that will be written before anything is read. They are dead.
  };
  Kind kind;
  std::uint32_t slot;  ///< Its offset from the record.
  std::uint32_t size;
};

/// A constant for each call. The parts follow it.
struct CallDescription {
  std::uint32_t count;

  [[nodiscard]] std::span<const FramePart> parts() const {
    return {reinterpret_cast<const FramePart*>(this + 1), count};
  }
};

/// The address of a record, plus kFrameLinkTick for each function that has returned to it during its current call.
///
/// Code that was not instrumented has no record, and may call back again and again with a state that nobody sees. The
/// ticks make each of those calls differ from the others.
using FrameLink = std::uint64_t;
inline constexpr FrameLink kFrameLinkTick = FrameLink{1} << 40U;

struct FrameRecord {
  FrameLink caller;
  const CallDescription* call;
  std::uint64_t stack_pointer;  ///< At the call. It shows whether an intercepted function was called from this frame.
};

/// The runtime's thread-local FrameLink to the innermost record.
inline constexpr const char* kInnermostFrameSymbol = "__fencepost_frame";

}  // namespace fencepost::checker
