// One faulty execution, as the runtime hands it to the command. Plain data: it lives in a shared mapping.
#pragma once

#include <array>
#include <cstdint>

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

/// Return addresses, innermost first. The program is linked at a fixed address; frames in libraries lie outside it.
struct CallStack {
  static constexpr int kMaxDepth = 32;
  std::uint32_t depth;
  std::array<std::uint64_t, kMaxDepth> pc;
};

/// An address, and the object that held it when it was accessed.
struct Place {
  enum class Storage : std::uint8_t { kNone, kGlobal, kStack, kHeap, kThreadLocal, kOther };
  Storage storage;
  ThreadId thread;  ///< Whose stack or thread-local block it is, or who allocated it.
  std::uint32_t size;
  std::uint64_t address;
  /// kHeap: the block. kStack: the frame pointer of the frame that holds the address. kThreadLocal: the start of the
  /// program's block.
  std::uint64_t base;
  std::uint64_t block_size;  ///< kHeap: the block's size. kStack: how far below `base` the frame's stack pointer is.
  /// kHeap: the allocation. kStack: one entry, a return address in the function whose frame it is.
  CallStack origin;
};

enum class Operation : std::uint8_t {
  kLoad,
  kStore,
  kUpdate,  ///< An exchange or a fetch-and-op.
  kCas,
  kFailedCas,
  kSpuriousCasFailure,
  kFence,
  kSpawn,
  kJoin,
  kFinish,
  kLock,
  kFailedLock,  ///< A try or a timed attempt, on a lock or a semaphore.
  kUnlock,
  kAcquirePermit,
  kReleasePermit,
  kWait,  ///< Begins to wait on a condition variable, an atomic or a futex.
  kWake,  ///< Returns from that wait.
  kSpuriousWake,
  kTimeout,
  kNotifyOne,
  kNotifyAll,
  kPlainRead,
  kPlainWrite,
  kUninitialisedRead,
  kFree,
  kEndVariable,
  kFindLower,  ///< Compares the addresses of two blocks, which the allocator has not put in the order of their making.
  kReadClock,  ///< In nanoseconds, `read` is what it shows and `written` how long the run has taken.
  kSpin,       ///< Only in Trace::stuck: the thread repeats a loop for ever.
  kHidden,     ///< The runtime's own step, such as taking a turn at output. No trace has one.
};

struct Step {
  static constexpr std::int32_t kInitial = -1;
  static constexpr std::int32_t kNothing = -2;

  Operation operation;
  Order order;
  ThreadId thread;
  ThreadId other;       ///< The thread spawned or joined. For a stuck kLock, the holder.
  bool synchronizes;    ///< The source happens before this step.
  std::int32_t source;  ///< The step whose write was read, kInitial, or kNothing for a step that does not read.
  std::int32_t missed;  ///< For a stale read, the newest earlier step that wrote the place. Otherwise kNothing.
  Value read;
  Value written;
  Place place;
  CallStack stack;
};

enum class FaultKind : std::uint8_t {
  kNone,
  kAssertion,
  kDataRace,
  kDeadlock,
  kLivelock,
  kInvalidAccess,
  kCrash,
  kLeak
};

using Text = std::array<char, 2048>;

struct Trace {
  static constexpr int kMaxSteps = 4096;

  FaultKind kind;
  Text message;  ///< The failed expression, the signal, the exception, "use after free" and so on.
  ThreadId thread;
  CallStack stack;  ///< Where `thread` met the fault. Empty for a deadlock or a livelock.

  /// kDataRace and kInvalidAccess: the steps that clash, in order of execution. Otherwise Step::kNothing.
  std::int32_t earlier;
  std::int32_t later;

  /// kDeadlock and kLivelock: what each unfinished thread is stuck in (kLock, kAcquirePermit, kJoin, kWait or kSpin).
  std::uint32_t stuck_count;
  std::array<Step, kMaxThreads> stuck;

  bool possible_on_x86;  ///< x86-64 can produce this very execution.
  std::uint32_t output_size;
  std::array<char, 4096> output;  ///< The end of what the execution printed.

  std::uint32_t omitted;  ///< Steps dropped from the start of a long execution. A source among them is kInitial.
  std::uint32_t step_count;
  std::array<Step, kMaxSteps> steps;  ///< In an order that respects program order and reads-from.
};

}  // namespace fencepost::checker
