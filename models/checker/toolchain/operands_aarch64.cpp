#include "models/checker/toolchain/operands.hpp"

#if defined(__aarch64__)
#include <fmt/core.h>

#include <limits>

namespace fencepost::checker {
namespace {

constexpr std::int64_t kPushedBytes = 32;

std::optional<std::int64_t> immediate(std::string_view operand) {
  return leading_number(operand.substr(operand.starts_with('#') ? 1 : 0));
}

unsigned operand_size(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (name.ends_with('b')) return 1;
  if (name.ends_with('h')) return 2;
  const std::size_t width = std::string_view("bhsdq").find(instruction.operands.front());
  const bool is_word = name.ends_with("sw") || instruction.operands.starts_with('w');
  const unsigned size = is_word ? 4 : width != std::string_view::npos ? 1U << width : 8;
  if (instruction.operands.starts_with('{')) return 1;
  return instruction.is_any_of({"ldp", "stp", "ldnp", "stnp"}) ? 2 * size : size;
}

// An immediate of an addition has twelve bits, which may be shifted by twelve.
std::string add_constant(std::string_view base, std::int64_t offset) {
  constexpr std::int64_t kPage = 4096;
  return fmt::format("\tadd x0, {}, {}\n\tadd x0, x0, {}\n", base, offset % kPage, offset - offset % kPage);
}

}  // namespace

std::vector<MemoryOperand> memory_operands(const Instruction& instruction) {
  const std::string_view operands = instruction.operands;
  const std::size_t open = operands.find(", [");
  const bool is_plain =
      instruction.is_any_of({"ldr", "ldur", "ldp", "ldnp", "ld1", "str", "stur", "stp", "stnp", "st1"});
  const bool is_constant =
      has(operands, ".L") || has(operands, ":got") || has(operands, ":tls") || has(operands, ":tprel");
  if (!is_plain || open == std::string_view::npos || is_constant || has(operands, "mul vl")) return {};

  const std::string_view address = operands.substr(open + 3, operands.find(']', open) - open - 3);
  const std::string_view base = address.substr(0, address.find(','));
  const std::string_view index = address.substr(std::min(base.size() + 2, address.size()));
  const std::optional<std::int64_t> offset = index.empty() ? 0 : immediate(index);
  const std::int64_t moved = base == "sp" ? kPushedBytes : 0;
  const unsigned size = operand_size(instruction);
  std::optional<FrameSlot> slot;
  if (base == "sp" || base == "x29") slot = {base == "sp", offset.value_or(std::numeric_limits<std::int64_t>::max())};
  // Those that move the stack pointer only save and restore registers.
  if (base == "sp" && !operands.ends_with(']')) return {};
  const std::string sum = offset ? add_constant(base, *offset + moved)
                                 : fmt::format("\tadd x0, {}, {}\n\tadd x0, x0, {}\n", base, index, moved);
  return {{instruction.is_any_of({"st"}), size, slot, fmt::format("{}\tmov x1, {}\n", sum, size)}};
}

std::optional<FrameSlot> address_taken(const Instruction& instruction) {
  const std::string_view operands = instruction.operands;
  if (!instruction.is_any_of({"add", "sub", "mov"}) || operands.starts_with("sp") || operands.starts_with("x29")) {
    return std::nullopt;
  }
  const bool from_stack_pointer = has(operands, ", sp");
  if (!from_stack_pointer && !has(operands, ", x29")) return std::nullopt;
  const std::optional<std::int64_t> offset = immediate(instruction.last);
  if (!offset) return FrameSlot{from_stack_pointer, std::numeric_limits<std::int64_t>::min()};
  return FrameSlot{from_stack_pointer, instruction.is_any_of({"sub"}) ? -*offset : *offset};
}

std::optional<std::int64_t> second_argument(const Instruction& instruction) {
  const bool is_move = instruction.mnemonic == "mov" && (instruction.sources == "x1" || instruction.sources == "w1");
  return is_move ? immediate(instruction.last) : std::nullopt;
}

bool is_jump(const Instruction& instruction) {
  return instruction.is_any_of({"cb", "tb", "ret"}) ||
         (instruction.is_any_of({"b"}) && (instruction.sources.empty() && !instruction.calls("")));
}

// The global offset table is filled in at the start, whereas binding a call lazily would change registers.
std::string call_keeping_registers(std::string_view function, std::string_view arguments) {
  return fmt::format(
      "\tstp x0, x1, [sp, -{2}]!\n\tstr x30, [sp, 16]\n{0}\tadrp x30, :got:{1}\n\tldr x30, [x30, :got_lo12:{1}]\n"
      "\tblr x30\n\tldr x30, [sp, 16]\n\tldp x0, x1, [sp], {2}\n",
      arguments, function, kPushedBytes);
}

}  // namespace fencepost::checker
#endif
