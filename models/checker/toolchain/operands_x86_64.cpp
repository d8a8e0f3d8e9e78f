#include "models/checker/toolchain/operands.hpp"

#if defined(__x86_64__)
#include <fmt/core.h>

#include <limits>

namespace fencepost::checker {
namespace {

constexpr int kPushedBytes = 16;
constexpr std::string_view kThreadSegment = "%fs:";

unsigned size_of_suffix(char suffix) {
  const std::size_t index = std::string_view("bwlq").find(suffix);
  return index == std::string_view::npos ? 1 : 1U << index;
}

unsigned x87_size(std::string_view name) {
  constexpr unsigned kExtended = 10;
  if (name.ends_with('t')) return kExtended;
  if (name.ends_with("ll") || name.ends_with('q')) return sizeof(std::int64_t);
  const unsigned single = name.starts_with("fi") ? sizeof(std::int16_t) : sizeof(float);
  return name.ends_with('l') ? 2 * single : name.ends_with('s') ? single : 1;
}

unsigned vector_size(Instruction instruction) {
  if (instruction.mnemonic.starts_with('v')) instruction.mnemonic.remove_prefix(1);
  const std::string_view name = instruction.mnemonic;
  if (instruction.is_any_of({"cvt", "pmov", "pinsr", "pextr", "pbroadcast", "insert", "extract", "psll", "psr"}))
    return 1;
  const bool packed = name.starts_with('p') || name.ends_with("ps") || name.ends_with("pd");
  if (instruction.is_any_of({"movq", "movl", "movh"}) || (!packed && name.ends_with("sd"))) return sizeof(double);
  if (name == "movd" || name.ends_with("ss")) return sizeof(float);
  if (!packed && !instruction.is_any_of({"movdq", "lddqu"})) return 1;
  return has(instruction.operands, "%zmm") ? 64 : has(instruction.operands, "%ymm") ? 32 : 16;
}

unsigned operand_size(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (name.starts_with('f')) return x87_size(name);
  if (has(instruction.operands, "%xmm") || has(instruction.operands, "%ymm") || has(instruction.operands, "%zmm")) {
    return vector_size(instruction);
  }
  if (instruction.is_any_of({"set", "cmov"})) return 1;
  const bool extends = instruction.is_any_of({"movz", "movs"});
  return size_of_suffix(extends ? name[name.size() - 2] : name.back());
}

bool writes_last_operand(const Instruction& instruction) {
  if (instruction.is_any_of({"f"})) return instruction.is_any_of({"fst", "fist", "fnst"});
  return !instruction.is_any_of(
      {"cmp", "test", "btw", "btl", "btq", "push", "mul", "imul", "div", "idiv", "ld", "vld"});
}

std::optional<FrameSlot> frame_slot(std::string_view operand) {
  const bool from_stack_pointer = has(operand, "(%rsp");
  if (!from_stack_pointer && !has(operand, "(%rbp")) return std::nullopt;
  const std::int64_t offset = leading_number(operand).value_or(0);
  return FrameSlot{from_stack_pointer, has(operand, ",") ? std::numeric_limits<std::int64_t>::max() : offset};
}

// movs and stos, whose operands are implied.
std::vector<MemoryOperand> string_operands(const Instruction& instruction) {
  const bool repeats = instruction.mnemonic.starts_with("rep");
  std::string_view name = instruction.mnemonic == "rep" ? instruction.operands : instruction.mnemonic;
  name = name.substr(name.find(';') + 1, std::string_view("movsq").size());
  if (!name.starts_with("movs") && !name.starts_with("stos")) return {};
  const unsigned size = size_of_suffix(name.back());
  const std::string count =
      fmt::format("\tleaq {}, %rsi\n", repeats ? fmt::format("(,%rcx,{})", size) : std::to_string(size));
  std::vector<MemoryOperand> found{{true, size, std::nullopt, count}};
  if (name.starts_with("movs")) found.push_back({false, size, std::nullopt, "\tmovq %rsi, %rdi\n" + count});
  return found;
}

}  // namespace

std::vector<MemoryOperand> memory_operands(const Instruction& instruction) {
  if (instruction.is_any_of({"rep"}) || instruction.operands.empty()) return string_operands(instruction);
  const bool passes_over =
      instruction.is_any_of({"j", "call", "notrack", "lea", "nop", "prefetch", "lock", "cmpxchg"}) ||
      has(instruction.mnemonic, "mask") || has(instruction.mnemonic, "gather") || has(instruction.operands, "{");
  for (std::string_view rest = instruction.operands; !rest.empty() && !passes_over;) {
    const std::string_view operand = rest.substr(0, rest.find(", "));
    rest.remove_prefix(std::min(operand.size() + 2, rest.size()));
    const bool has_offset = has(operand, "@tpoff") || has(operand, "@TPOFF");
    const bool is_thread_local = operand.starts_with(kThreadSegment) && (has_offset || has(operand, "("));
    const bool is_constant = (has(operand, "@") && !has_offset) || has(operand, ".L");
    if (is_constant || (operand.find_first_of("%$") == 0 && !is_thread_local)) continue;
    const unsigned size = operand_size(instruction);
    const std::optional<FrameSlot> slot = frame_slot(operand);
    std::string code = fmt::format("\tleaq {}, %rdi\n", operand.substr(is_thread_local ? kThreadSegment.size() : 0));
    if (is_thread_local) code += "\tmovq %fs:0, %rsi\n\tleaq (%rdi,%rsi), %rdi\n";
    if (slot && slot->from_stack_pointer) code += fmt::format("\tleaq {}(%rdi), %rdi\n", kPushedBytes);
    return {
        {rest.empty() && writes_last_operand(instruction), size, slot, code + fmt::format("\tmovl ${}, %esi\n", size)}};
  }
  return {};
}

std::optional<FrameSlot> address_taken(const Instruction& instruction) {
  if (instruction.last == "%rsp" || instruction.last == "%rbp") return std::nullopt;
  if (instruction.sources == "%rsp" || instruction.sources == "%rbp") {
    return FrameSlot{instruction.sources == "%rsp", std::numeric_limits<std::int64_t>::min()};
  }
  std::optional<FrameSlot> slot = instruction.is_any_of({"lea"}) ? frame_slot(instruction.sources) : std::nullopt;
  if (slot) slot->offset = leading_number(instruction.sources).value_or(0);
  return slot;
}

std::optional<std::int64_t> second_argument(const Instruction& instruction) {
  const bool is_constant = instruction.last == "%esi" && instruction.sources.starts_with('$');
  return is_constant ? leading_number(instruction.sources.substr(1)) : std::nullopt;
}

bool is_jump(const Instruction& instruction) { return instruction.is_any_of({"j", "ret", "notrack"}); }

// The global offset table is filled in at the start, whereas binding a call lazily would change registers.
std::string call_keeping_registers(std::string_view function, std::string_view arguments) {
  return fmt::format("\tpushq %rdi\n\tpushq %rsi\n{}\tcall *{}@GOTPCREL(%rip)\n\tpopq %rsi\n\tpopq %rdi\n", arguments,
                     function);
}

}  // namespace fencepost::checker
#endif
