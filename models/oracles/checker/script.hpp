// A tiny language of concurrent programs, and what one thread does in it. It says nothing of what a read may see: the
// enumerator and the checker each decide that for themselves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/engine/terms.hpp"

namespace fencepost::testing::checker {

using fencepost::checker::Model;
using fencepost::checker::Order;

enum Place : std::uint8_t { kX, kY, kZ, kData, kMutex, kOtherMutex, kSemaphore, kCondition, kPlaces };
inline constexpr std::size_t kVariables = kMutex;
using Memory = std::array<int, kPlaces>;

enum class Code : std::uint8_t {
  kLoad,
  kStore,
  kExchange,
  kAdd,
  kCas,
  kLock,
  kTryLock,
  kUnlock,
  kPost,
  kTake,
  kTryTake,
  kFence,
  kBeginWait,  ///< A condition wait is kBeginWait, kUnlock, kWake, kLock.
  kWake,
  kNotifyOne,
  kNotifyAll,
  kSkip,   ///< Jumps forward.
  kRetry,  ///< Jumps back.
};

/// Register 0 is always zero, so it stands for "none".
inline constexpr std::size_t kRegisters = 24;
using Registers = std::array<int, kRegisters>;

struct Instruction {
  Code code;
  Place place = kX;
  Order order = Order::kRelaxed;
  Order failure = Order::kRelaxed;
  bool plain = false;
  bool weak = false;
  bool futex = false;        ///< A notify of kX, or the first of a wait on it: kFence, kLoad, kSkip, kBeginWait, kWake.
  bool opens_round = false;  ///< A loop is back where it was when it comes here with the same registers...
  bool supersedes = false;   ///< ...and with others, where a later value for its opening load would have put it.
  std::size_t result = 0;    ///< Takes the value read. The next register takes whether an attempt succeeded.
  std::size_t input = 0;     ///< Is added to `value` and `expected`.
  int value = 0;
  int expected = 0;
  // Jumps only.
  bool if_equal = true;  ///< Jumps if `input` holds `value`, or if it does not.
  std::size_t target = 0;
  std::size_t first_cleared = kRegisters;  ///< kRetry zeroes the registers from this one on.

  [[nodiscard]] bool accesses() const { return code < Code::kFence; }
  [[nodiscard]] bool reads() const { return accesses() && code != Code::kStore && code != Code::kUnlock; }
  [[nodiscard]] bool blocks() const { return code == Code::kLock || code == Code::kTake; }
  [[nodiscard]] bool may_fail() const { return code == Code::kCas || code == Code::kTryLock || code == Code::kTryTake; }
};

struct Routine {
  std::vector<Instruction> code;
  std::size_t registers = 1;
};

struct Script {
  std::vector<Routine> threads;
  Model model = Model::kRc11;
  bool has_loops = false;
  int lone_attempts = 0;          ///< How many try_locks leave a trace when they fail.
  bool may_never_settle = false;  ///< A loop stores in each round, and may keep overwriting another thread's store.
};

/// Where a thread is. It rests only at instructions that are not jumps.
class Cursor {
 public:
  explicit Cursor(const Routine& routine) : routine_(&routine) {}

  [[nodiscard]] bool finished() const { return at_ == routine_->code.size(); }
  [[nodiscard]] const Instruction& next() const { return routine_->code[at_]; }
  [[nodiscard]] const Registers& registers() const { return registers_; }
  [[nodiscard]] int retries() const { return retries_; }
  [[nodiscard]] int operand() const { return next().value + registers_[next().input]; }
  [[nodiscard]] int expected() const { return next().expected + registers_[next().input]; }
  [[nodiscard]] bool same_place(const Cursor& other) const { return at_ == other.at_; }
  [[nodiscard]] bool same_state(const Cursor& other) const {
    return same_place(other) && registers_ == other.registers_;
  }

  /// What the next instruction writes, if anything, when its place holds `old`.
  [[nodiscard]] std::optional<int> written(int old) const {
    const auto only_if = [](bool succeeds, int value) { return succeeds ? std::optional(value) : std::nullopt; };
    switch (next().code) {
      case Code::kStore:
      case Code::kExchange:
        return operand();
      case Code::kAdd:
        return old + operand();
      case Code::kCas:
        return only_if(old == expected(), operand());
      case Code::kLock:
      case Code::kTryLock:
        return only_if(old == 0, 1);
      case Code::kUnlock:
        return 0;
      case Code::kPost:
        return old + 1;
      case Code::kTake:
      case Code::kTryTake:
        return only_if(old > 0, old - 1);
      default:
        return std::nullopt;
    }
  }

  void advance(int read, bool wrote) {
    const Instruction& done = routine_->code[at_++];
    if (done.result != 0 && done.place < kVariables) registers_[done.result] = read;
    if (done.may_fail()) registers_[done.result + 1] = static_cast<int>(wrote);
    while (!finished() && next().code >= Code::kSkip) jump(next());
  }

  /// This thread's part of an outcome.
  [[nodiscard]] std::string shown() const {
    std::string text;
    for (std::size_t i = 1; i < routine_->registers; ++i) text += std::to_string(registers_[i]) + ' ';
    return text + "| ";
  }

 private:
  void jump(const Instruction& jump) {
    ++at_;
    if ((registers_[jump.input] == jump.value) != jump.if_equal) return;
    at_ = jump.target;
    retries_ += static_cast<int>(jump.code == Code::kRetry);
    for (std::size_t i = jump.first_cleared; i < kRegisters; ++i) registers_[i] = 0;
  }

  const Routine* routine_;
  std::size_t at_ = 0;
  Registers registers_{};
  int retries_ = 0;
};

/// Every thread's registers, then the variables.
inline std::string outcome_of(const std::vector<Cursor>& threads, const Memory& memory) {
  std::string text;
  for (const Cursor& thread : threads) text += thread.shown();
  for (std::size_t place = 0; place < kVariables; ++place) text += std::to_string(memory[place]) + ' ';
  return text;
}

}  // namespace fencepost::testing::checker
