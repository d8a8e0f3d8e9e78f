// What each mark stands for: an expression over the environment's choices, and which bits were never initialised.
//
// A value that depends on those choices still has bits, those of one course that the environment could take. They are
// the same in every run, so that the program is deterministic. They decide nothing: see decisions.hpp.
#pragma once

#include <unordered_map>
#include <vector>

#include "models/checker/abi/marks.hpp"
#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

struct Marked {
  Value value = 0;
  Mark mark = kUnmarked;

  static Marked of(std::int64_t number) { return {static_cast<std::uint64_t>(number)}; }
  [[nodiscard]] std::int64_t number() const { return static_cast<std::int64_t>(value); }
};

/// Something that the environment chooses.
struct Unknown {
  enum class Kind : std::uint8_t { kDelay, kEpoch, kWakeCount, kRank };
  Kind kind;
  ThreadId thread;
  std::uint32_t index;  ///< Among the thread's readings of a clock, the clocks, the thread's events or its blocks.

  [[nodiscard]] std::uint64_t id() const {
    return (std::uint64_t{index} * kMaxThreads + thread) * 4 + static_cast<std::uint64_t>(kind);
  }
  static Kind kind_of(std::uint64_t id) { return static_cast<Kind>(id % 4); }
};

struct Term {
  Value constant = 0;       ///< For kConstant; an Unknown's id; or what tells one kOpaque function from another.
  Value varying = 0;        ///< The bits that depend on the environment.
  Value uninitialised = 0;  ///< A term that has only these is a kConstant, whose other bits are the value's.
  Mark first = kUnmarked;
  Mark second = kUnmarked;
  MarkOp op = MarkOp::kConstant;
  std::uint8_t width = 0;
  bool is_doubtful = false;  ///< Fewer bits may be uninitialised, or none.

  bool operator==(const Term&) const = default;
};

constexpr Value low_ones(unsigned width) { return width >= kWidestMarked ? ~Value{0} : (Value{1} << width) - 1; }
constexpr bool is_fill(std::uint8_t byte) { return byte == kHeapFill || byte == kStackFill; }
constexpr bool is_filled(std::uint64_t word) {
  return is_fill(static_cast<std::uint8_t>(word)) && word == (word & 0xffU) * 0x0101010101010101U;
}

/// Equal terms have the same mark.
class Terms {
 public:
  Terms() { clear(); }

  const Term& operator[](Mark mark) const { return terms_[mark]; }
  [[nodiscard]] bool varies(Mark mark) const { return terms_[mark].varying != 0; }

  /// The mark of the result. `function` identifies an opaque one.
  Mark operate(MarkForm form, Marked first, Marked second, std::uint64_t function = 0);
  /// The result too, for those operations on integers that the runtime needs.
  Marked apply(MarkOp op, Marked first, Marked second, unsigned width = 64);
  Marked resize(Marked value, unsigned from, unsigned to);

  Mark unknown(Unknown which, std::uint64_t most);
  /// Of no known operands, and of whatever width it is used with.
  Mark opaque(std::uint64_t number);
  Mark uninitialised(Value bits, unsigned width, bool is_doubtful = false);

  /// Whether it is worth clearing. No mark may outlast that.
  [[nodiscard]] bool is_crowded() const { return terms_.size() > (1U << 18U); }
  void clear();
  /// Changes with each `clear`.
  [[nodiscard]] unsigned generation() const { return generation_; }

 private:
  struct Hash {
    std::size_t operator()(const Term& term) const;
  };

  Mark intern(const Term& term);
  Mark rejoined(Mark whole_units, Mark rest);
  Mark as_operand(Marked operand, unsigned width);

  std::vector<Term> terms_;
  std::unordered_map<Term, Mark, Hash> marks_;
  unsigned generation_ = 0;
};

}  // namespace fencepost::checker
