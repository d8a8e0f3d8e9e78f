#include "models/checker/instrument/assembly.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

// Instructions that ignore their operands' contents: hints, traps and address arithmetic.
constexpr std::string_view kTouchNothing =
    "nop pause yield isb int3 ud2 brk lea prefetch prefetchw prefetchnta prefetcht0 prefetcht1 prefetcht2 prfm "
    ".align .balign .p2align";

// Instructions that touch memory only through an operand that says so. On x86-64 a size may follow the name.
constexpr std::string_view kComputeOnX86 =
    "mov movabs movzb movzw movsb movsw movsl movd add adc sub sbb inc dec neg not and andn or xor mul mulx imul div "
    "idiv shl shr sal sar shld shrd rol ror rorx bswap bsf bsr lzcnt tzcnt popcnt bt bts btr btc cmp test xchg crc32 "
    "pdep pext";
constexpr std::string_view kComputeOnAArch64 =
    "mov movk movz mvn fmov add adds adc adcs sub subs sbc sbcs neg and ands orr eor bic mul madd msub umulh smulh "
    "udiv "
    "sdiv lsl lsr asr ror clz cls rbit rev rev16 rev32 cmp cmn tst csel cset csinc ubfx sbfx bfi";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::count(split_lines(list, ' '), name) != 0;
}

struct Statement {
  std::string mnemonic;  // In lower case.
  std::string_view operands;
};

// Without comments, labels and empty statements.
std::vector<Statement> statements_of(std::string_view text, Architecture architecture) {
  std::vector<Statement> statements;
  for (std::string_view line : split_lines(text)) {
    line = without_blanks(line);
    if (line.starts_with('#')) continue;
    // A string may hold anything, and only a directive has one.
    const bool has_string = line.starts_with('.') && line.find('"') < line.find(';');
    if (!has_string) line = line.substr(0, line.find(architecture == Architecture::kX86 ? "#" : "//"));
    for (std::string_view code : split_lines(line, has_string ? '\n' : ';')) {
      std::string_view word;
      do {
        code = without_blanks(code.substr(word.size()));
        word = code.substr(0, code.find_first_of(kBlanks));
        word = word.substr(0, word.rfind(':') == std::string_view::npos ? word.size() : word.rfind(':') + 1);
      } while (word.ends_with(':'));
      if (word.empty()) continue;
      Statement& statement = statements.emplace_back(std::string(word), without_blanks(code.substr(word.size())));
      for (char& letter : statement.mnemonic)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  return statements;
}

bool is_register_or_constant(std::string_view operand, Architecture architecture,
                             std::span<const unsigned> memory_operands) {
  if (operand.find_first_of("([") != std::string_view::npos) return false;
  if (operand.starts_with("$$")) return true;
  if (operand.starts_with('$')) {
    // On x86-64 the modifiers a, c and P print a register or a number as an address.
    const bool is_address = has(operand, ":a") || has(operand, ":c") || has(operand, ":P");
    const auto number = leading_number(operand.substr(operand.starts_with("${") ? 2 : 1));
    return number && !is_address && std::ranges::count(memory_operands, *number) == 0;
  }
  return architecture == Architecture::kAArch64 || (operand.starts_with('%') && !has(operand, ":"));
}

bool computes(std::string_view name, Architecture architecture) {
  if (architecture == Architecture::kAArch64) return is_listed(kComputeOnAArch64, name);
  return is_listed(kComputeOnX86, name) || name.starts_with("cmov") || name.starts_with("set");
}

bool is_harmless(const Statement& statement, Architecture architecture, std::span<const unsigned> memory_operands) {
  const std::string_view name = statement.mnemonic;
  const bool has_size = architecture == Architecture::kX86 && name.find_last_of("bwlq") == name.size() - 1;
  const std::string_view stem = name.substr(0, name.size() - (has_size ? 1 : 0));
  if (is_listed(kTouchNothing, name) || is_listed(kTouchNothing, stem)) return true;
  // The old spelling of pause. Alone, the prefix belongs to the next statement, which is judged in its turn.
  if (name == "rep") return statement.operands.empty() || statement.operands == "nop";
  // Without operands, some of the names are those of string instructions.
  if (statement.operands.empty()) return false;
  const bool is_jump =
      architecture == Architecture::kX86 ? name.starts_with('j') : name == "b" || name.starts_with("b.");
  if (is_jump) return leading_number(statement.operands) && statement.operands.size() == 2;  // As 1b and 2f are.
  return (computes(name, architecture) || computes(stem, architecture)) &&
         std::ranges::all_of(split_lines(statement.operands, ','), [&](std::string_view operand) {
           return is_register_or_constant(without_blanks(operand), architecture, memory_operands);
         });
}

}  // namespace

std::optional<std::string> first_unmodelled_instruction(std::string_view text, Architecture architecture,
                                                        std::span<const unsigned> memory_operands) {
  for (const Statement& statement : statements_of(text, architecture)) {
    if (!is_harmless(statement, architecture, memory_operands)) return statement.mnemonic;
  }
  return std::nullopt;
}

bool could_define_code(std::string_view text, Architecture architecture) {
  constexpr std::string_view kNameSymbols =
      ".globl .global .weak .hidden .symver .set .equ .type .size .ident .p2align";
  bool in_data = false;
  return std::ranges::any_of(statements_of(text, architecture), [&](const Statement& statement) {
    const std::string_view name = statement.mnemonic;
    if (is_listed(".section .pushsection .popsection .previous .text .data .bss", name)) {
      in_data = is_listed(".section .pushsection .data .bss", name) && !has(statement.operands, "x");
      return false;
    }
    return !name.starts_with('.') || (!in_data && !is_listed(kNameSymbols, name));
  });
}

}  // namespace fencepost::checker
