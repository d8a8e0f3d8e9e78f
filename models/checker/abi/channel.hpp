// What the fencepost command and the runtime inside a checked program say to each other: one file that both map.
// Distinct outputs are appended to a second file, as records of an Outcome followed by its text.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "models/checker/abi/fuzzing.hpp"
#include "models/checker/abi/trace.hpp"
#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

/// Holds the channel's path. The outcomes' path is that with kOutcomesSuffix appended.
inline constexpr const char* kChannelVariable = "FENCEPOST_CHANNEL";
inline constexpr const char* kOutcomesSuffix = ".outcomes";
/// If set, the program starts as usual, and the search begins when it calls __fencepost_check_body.
inline constexpr const char* kTestVariable = "FENCEPOST_TEST";

struct Outcome {
  std::uint64_t executions;
  std::uint64_t size;
};

/// An atomic operation or fence of the program, told apart by its nearest callers.
struct Site {
  static constexpr int kDepth = 6;
  std::array<std::uint64_t, kDepth> pc;  ///< Return addresses, innermost first, then zeros.
  Operation operation;                   ///< kLoad, kStore, kUpdate, kCas or kFence.
  Order order;
  Order failure;  ///< kCas only.

  bool operator==(const Site&) const = default;
};
inline constexpr int kMaxSites = 8192;

/// Runs a site with other orders than it was written with.
struct Reordering {
  Site site;
  Order order;
  Order failure;
};

enum class Mode : std::uint8_t {
  kExhaustive,
  kRandom,  ///< Samples executions with priority scheduling.
  kFuzz,    ///< libFuzzer chooses the executions.
  kReplay,  ///< Runs the one execution that Settings::schedule describes.
};

/// The decisions that make one execution. A replay token is these bytes as text.
struct Schedule {
  std::uint32_t size;
  std::array<std::uint8_t, 1U << 20U> bytes;
};

struct Settings {
  Mode mode;
  Model model;
  bool volatile_is_atomic;     ///< A volatile access is a relaxed atomic one.
  bool old_release_sequences;  ///< As before C++20, a later store by the releasing thread continues the sequence.
  bool finds_leaks;            ///< A block that nothing points to at the end is a fault.
  bool record_sites;           ///< Fill Results::sites. Reorderings need it.
  bool under_debugger;         ///< Stop at the fault with SIGTRAP.
  std::uint32_t jobs;
  std::uint64_t seed;
  std::uint64_t max_executions;  ///< 0 for no limit.
  FuzzSettings fuzz;
  Schedule schedule;
  std::uint32_t reordering_count;
  std::array<Reordering, kMaxSites> reorderings;
};

/// Why a search that found no fault proves nothing.
struct Incompleteness {
  enum class Cause : std::uint8_t {
    kNone,
    kStopped,  ///< By Channel::stop or Settings::max_executions.
    kLoopBound,
    kEndlessLoop,
    kUnmodelled,
    kNondeterminism,
    kLimit,
    kUnconfirmed,  ///< A fault that may need what the environment cannot do.
  };
  Cause cause;
  Text message;
  CallStack stack;
};

/// A read that may see a write which it leads to. RC11 forbids that, while C++ and AArch64 allow it.
struct LoadBufferingRace {
  bool found;
  Step read;
  Step onward;  ///< The relaxed write of the reading thread that may overtake `read`.
  Step write;   ///< The write that `read` could then see.
};

/// The calls to __fencepost_reached that were made, by their return addresses, for 4 MB of code.
class BlocksRun {
 public:
  void mark(std::uint64_t address) { marks_[index(address)].store(true, std::memory_order_relaxed); }
  bool has(std::uint64_t address) const { return marks_[index(address)]; }

 private:
  static constexpr std::size_t kSize = 1U << 20U;
  static std::size_t index(std::uint64_t address) { return address / 4 % kSize; }

  std::array<std::atomic<bool>, kSize> marks_;
};

struct Results {
  std::atomic<std::uint64_t> executions;  ///< Those that ran to their end.
  std::atomic<std::uint64_t> blocked;     ///< Those given up, because others cover them.
  std::atomic<double> progress;           ///< A rough estimate of the share of the search that is done.
  std::atomic<bool> finished;             ///< The runtime wrote everything below. If not, the process died.
  double seconds;
  Incompleteness incompleteness;
  FuzzResults fuzz;
  LoadBufferingRace load_buffering;
  Trace trace;
  Schedule schedule;  ///< Replays the trace.
  std::uint32_t site_count;
  std::array<Site, kMaxSites> sites;
  BlocksRun blocks;
};

struct Channel {
  Settings settings;
  std::atomic<bool> stop;  ///< Set by the command, to end the search early.
  Results results;
};

}  // namespace fencepost::checker
