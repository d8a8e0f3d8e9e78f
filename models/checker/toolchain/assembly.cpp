#include "models/checker/toolchain/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "models/checker/abi/assembly_trap.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/toolchain/instruction.hpp"
#include "models/checker/toolchain/library_clocks.hpp"

namespace fencepost::checker {
namespace {

#if defined(__x86_64__)
constexpr auto kNeverSeen = std::to_array<std::string_view>(
    {"lock", "mfence", "movnt", "vmovnt", "rdtsc", "rdrand", "rdseed", "rdpid", "syscall", "xbegin", "cmpxchg", "xadd",
     "maskmov", "vmaskmov", "vpmaskmov", "vgather", "vpgather", "vscatter", "vpscatter"});
constexpr auto kUnseenIfWritten = std::to_array<std::string_view>(
    {"int", "movsb", "movsw", "movsl", "movsq", "stos", "lods", "cmps", "scas", "sfence", "lfence", ".byte", "rep "});
constexpr auto kHarmless = std::to_array<std::string_view>({"rep nop", "prefetch", "lea", "j", "int3", "int $3"});

bool names_memory(std::string_view operands) {
  return std::ranges::any_of(std::views::split(operands, ','), [](const auto& word) {
    const std::string_view operand(word.begin(), word.end());
    const std::size_t first = operand.find_first_not_of(kBlanks);
    if (first == std::string_view::npos) return false;
    return (operand[first] != '%' && operand[first] != '$') || operand.find(':') != std::string_view::npos;
  });
}
#else
constexpr auto kNeverSeen = std::to_array<std::string_view>({"dmb", "dsb", "svc", "ldxr", "ldaxr", "stxr", "stlxr"});
constexpr auto kUnseenIfWritten = std::to_array<std::string_view>({"mrs", "bl", ".inst", ".word"});
constexpr auto kHarmless = std::to_array<std::string_view>({"prfm"});

bool names_memory(std::string_view operands) { return operands.find('[') != std::string_view::npos; }
#endif

bool begins_with_any(std::string_view statement, const auto& prefixes) {
  // The assembler ignores case.
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return std::ranges::equal(statement.substr(0, prefix.size()), prefix, {}, lower);
  });
}

bool is_unseen(std::string_view statement, bool written_by_hand) {
  const bool is_masked = has(statement, "{%k") && has(statement, "(");
  if (is_masked || begins_with_any(statement, kNeverSeen)) return true;
  if (!written_by_hand || statement.empty() || begins_with_any(statement, kHarmless)) return false;
  if (begins_with_any(statement, kUnseenIfWritten)) return true;
  const std::size_t mnemonic_end = statement.find_first_of(kBlanks);
  return statement[0] != '.' && mnemonic_end != std::string_view::npos && names_memory(statement.substr(mnemonic_end));
}

void append_statement(std::string& result, std::string_view statement, bool written_by_hand) {
  const std::size_t word_end = statement.find_first_of(" \t:");
  if (word_end != std::string_view::npos && statement[word_end] == ':') {
    result.append(statement.substr(0, word_end + 1)).push_back('\n');
    return append_statement(result, without_blanks(statement.substr(word_end + 1)), written_by_hand);
  }
  if (is_unseen(statement, written_by_hand)) {
    result += fmt::format("\t.byte {}\n\t.asciz \"{}\"\n\t.balign 4\n", fmt::join(kAssemblyTrap, ", "),
                          statement.substr(0, word_end));
  }
  result.append("\t").append(statement).push_back('\n');
}

}  // namespace

std::string trap_unseen_instructions(std::string_view assembly) {
  std::string result;
  result.reserve(assembly.size() + 1);
  bool written_by_hand = false;
  bool follows_wide_load = false;
  LibraryClocks clocks;
  for (const std::string_view line : split_lines(assembly)) {
    const std::string_view text = without_blanks(line);
    written_by_hand = is_written_by_hand(text, written_by_hand);
    const bool is_data = text.starts_with('.') &&
                         (!written_by_hand || text.starts_with(".loc") || text.find('"') != std::string_view::npos);
    // Clang calls the runtime for a 16-byte load and then makes the load as well, with a CAS whose result it ignores.
    if (text.starts_with("call")) follows_wide_load = text.find("__tsan_atomic128_load") != std::string_view::npos;
    const bool is_leftover = !written_by_hand && text.starts_with("lock") &&
                             text.find("cmpxchg16b") != std::string_view::npos &&
                             std::exchange(follows_wide_load, false);
    if (is_data || is_leftover || text.starts_with('#') ||
        (!written_by_hand && (!line.starts_with('\t') || !is_unseen(text, false)))) {
      if (is_data) clocks.read_directive(text);
      (is_data ? result.append(line) : result.append(clocks.redirected(line))).push_back('\n');
      continue;
    }
    for (const auto& part : std::views::split(text.substr(0, text.find(kCommentMark)), ';')) {
      append_statement(result, without_blanks({part.begin(), part.end()}), written_by_hand);
    }
  }
  return result;
}

}  // namespace fencepost::checker
