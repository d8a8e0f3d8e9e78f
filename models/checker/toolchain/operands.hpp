// What an instruction of this machine does to memory, as far as its text says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/toolchain/instruction.hpp"

namespace fencepost::checker {

struct FrameSlot {
  bool from_stack_pointer;  ///< Rather than the frame pointer.
  std::int64_t offset;      ///< The largest possible, if it is not a constant.
};

struct MemoryOperand {
  bool writes;
  unsigned size;  ///< Never more than is accessed.
  std::optional<FrameSlot> slot;
  std::string arguments;  ///< For `call_keeping_registers`: code that passes the address and the size.
};

/// Leaves out constants, and the atomic and masked instructions that `trap_unseen_instructions` deals with.
std::vector<MemoryOperand> memory_operands(const Instruction& instruction);

/// The slot whose address the instruction puts in a register, if any.
std::optional<FrameSlot> address_taken(const Instruction& instruction);

/// The constant that it puts in the register of a call's second argument, if any.
std::optional<std::int64_t> second_argument(const Instruction& instruction);

bool is_jump(const Instruction& instruction);

/// Code that calls one of the functions of runtime/stubs.S that change no register.
std::string call_keeping_registers(std::string_view function, std::string_view arguments);

}  // namespace fencepost::checker
