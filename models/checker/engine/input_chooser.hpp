// Turns a fuzzer's input into the choices of one execution. Any bytes are valid, and missing ones are zeros.
//
// The first four bytes set a background of random choices, and zeros mean none:
//
//   0      bit 0: freed memory is reused; bits 1 to 4: how often the running thread is preempted
//   1      how often a read sees an older write, a CAS fails spuriously or a wait ends by itself
//   2, 3   the seed of those choices, of the threads' priorities and of the program's input
//
// Each three bytes after that are a directive, whose first byte gives its kind and a scale for the second:
//
//   switch   after that many more choices among threads, run the one that the third byte picks
//   option   after that many more choices among writes and the like, take the one that the third byte picks
//   input    set that byte of the program's input to the third byte
//
// So a change to a directive leaves the execution before it as it was.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/checker/engine/sampler.hpp"

namespace fencepost::checker {

class InputChooser final : public Chooser {
 public:
  static constexpr std::size_t kHeader = 4;
  static constexpr std::size_t kDirective = 3;

  /// Takes an input for the executions that follow, and fills in the program's share of it.
  void load(std::span<const std::uint8_t> input, std::span<std::uint8_t> for_program);
  [[nodiscard]] bool reuses_memory() const { return (header_[0] & 1U) != 0; }

  void begin(EventId last_length) override;
  ThreadId thread(ThreadSet ready) override;
  std::size_t option(std::size_t count) override;
  void yield(ThreadId thread) override { priorities_[thread] = --lowest_; }

 private:
  /// The directives of one kind, and how far the execution has come among them.
  struct Directives {
    struct Directive {
      unsigned gap;
      std::uint8_t pick;
    };

    /// Counts a choice, and returns the directive that is due at it, if any.
    const Directive* due();

    std::vector<Directive> all;
    std::size_t next = 0;
    unsigned waited = 0;
  };

  [[nodiscard]] std::uint64_t seed() const { return header_[2] | std::uint64_t{header_[3]} << 8U; }
  std::uint64_t random();
  bool happens(unsigned level) { return level != 0 && random() % (std::uint64_t{1} << level) == 0; }
  [[nodiscard]] ThreadId pick(ThreadSet ready, std::uint64_t number) const;

  std::array<std::uint8_t, kHeader> header_{};
  Directives switches_;
  Directives options_;
  std::uint64_t random_ = 0;
  ThreadSet known_ = 0;
  std::vector<ThreadId> by_age_;  // A thread's id depends on earlier executions, and its place here does not.
  std::array<std::int64_t, kMaxThreads> priorities_{};
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = 0;
};

/// Spreads a number's bits, as SplitMix64's last step does.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

}  // namespace fencepost::checker
