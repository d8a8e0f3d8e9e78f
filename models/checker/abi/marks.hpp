// How checked code carries marks beside its values. A value has a mark if some of its bits are not the program's own
// doing: the environment chose them, as it does the time, or they were never initialised.
//
// The pass gives each number a second IR value, its mark. That is nearly always zero, and then costs a test. Otherwise
// the code tells the runtime of each operation on the number, and asks it before the number decides anything.
//
// A pointer has no mark. It cannot depend on the environment, and one that was never initialised is known by its bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fencepost::checker {

/// Other than these three, it is an index in the runtime's table of terms.
using Mark = std::uint32_t;
inline constexpr Mark kUnmarked = 0;
inline constexpr Mark kUninitialised = 1;  ///< In every bit.
inline constexpr Mark kOfPointer = 2;      ///< kUninitialised if all of the value's bytes are a fill.

// The bytes that a new block and a new variable are filled with.
inline constexpr std::uint8_t kHeapFill = 0xbe;
inline constexpr std::uint8_t kStackFill = 0xaa;

/// The widest value whose bits a mark can tell apart.
inline constexpr unsigned kWidestMarked = 128;

/// As LLVM's instructions, where S is for signed, U for unsigned and F for floating point.
enum class MarkOp : std::uint8_t {
  kAdd,
  kSub,
  kMul,
  kSDiv,
  kUDiv,
  kSRem,
  kURem,
  kAnd,
  kOr,
  kXor,
  kShl,
  kLShr,
  kAShr,
  kSMin,
  kSMax,
  kUMin,
  kUMax,
  kZExt,  ///< Or a truncation.
  kSExt,
  kEqual,
  kUnequal,
  kSLess,
  kSAtMost,
  kULess,
  kUAtMost,
  kFAdd,
  kFSub,
  kFMul,
  kFDiv,
  kFResize,
  kFFromSigned,
  kFFromUnsigned,
  kFToInteger,
  kFEqual,
  kFUnequal,
  kFLess,
  kFAtMost,
  kOpaque,  ///< Any other function of its operands.
  // Only the runtime makes these.
  kConstant,
  kUnknown,  ///< A number from zero up to its operand, which the environment chooses.
  kReading,  ///< The sum of the earliest time that a clock could show and a delay. It lies within the run.
};

/// It is passed as one 32-bit integer.
struct alignas(std::uint32_t) MarkForm {
  MarkOp op;
  std::uint8_t width;  ///< Of the result, in bits.
  std::uint8_t operand_width;
};

/// What a value is about to decide.
enum class Purpose : std::uint32_t {
  kBranch,
  kNumber,      ///< An index, a size or a case.
  kDivisor,     ///< Only whether it is zero.
  kTableIndex,  ///< Into a constant, within its bounds. What is loaded will be an opaque function of it.
  kPointer,     ///< It becomes one. Its bytes may be a fill, since a pointer is often copied as a number.
};

/// Marks on their way into a function or out of one, by the number of the scalar. At all other times they are zero.
struct MarkSlots {
  std::array<Mark, 16> arguments;
  std::array<Mark, 4> results;
};
inline constexpr const char* kMarkSlotsSymbol = "__fencepost_marks";

/// It lies just before the code of each instrumented function. Each set has a bit for each argument slot.
struct FunctionPrefix {
  static constexpr std::uint64_t kSignature = 0x73'6b'72'61'6d'2d'70'66;

  std::uint64_t signature;
  std::uint32_t taken;   ///< The function takes these marks, and clears their slots.
  std::uint32_t unused;  ///< These arguments can decide nothing.
};

extern "C" {
/// Before a load. That of a pointer is announced if the pointer could be stored or passed on.
Mark __fencepost_load_mark(const void* at, std::size_t size);
void __fencepost_load_pointer(const void* at);
/// After a store or a fill.
void __fencepost_store_mark(void* at, std::size_t size, Mark mark);
/// Before a copy, whose write it also announces; and before a new variable is filled.
void __fencepost_copy_marks(void* to, const void* from, std::size_t size, int may_overlap);
void __fencepost_write_uninitialised(void* at, std::size_t size);

/// The mark of an operation's result. The operands are zero-extended, and only wide ones have the last two halves.
Mark __fencepost_operate(MarkForm form, Mark first_mark, Mark second_mark, std::uint64_t first, std::uint64_t second);
Mark __fencepost_operate_wide(MarkForm form, Mark first_mark, Mark second_mark, std::uint64_t first,
                              std::uint64_t second, std::uint64_t first_high, std::uint64_t second_high);

/// Returns the value to go on with. It may stop the thread at an event, where the thread's state is not on record.
std::uint64_t __fencepost_settle(Mark mark, std::uint64_t value, unsigned width, Purpose purpose);

/// Each fills a slot, if the code at that address will take it.
void __fencepost_pass_mark(const void* callee, unsigned slot, Mark mark);
void __fencepost_return_mark(const void* return_address, unsigned slot, Mark mark);
/// For an argument that the code generator copies, before the call and after it has begun.
void __fencepost_pass_bytes(const void* callee, unsigned slot, const void* from, std::size_t size);
void __fencepost_take_bytes(unsigned slot, void* to, std::size_t size);
}

}  // namespace fencepost::checker
