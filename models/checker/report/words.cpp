#include "models/checker/report/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> words) {
  const auto index = static_cast<std::size_t>(value);
  return index < words.size() ? words.begin()[index] : "?";
}

/// The length of the printable character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return (lead >= ' ' && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code >= least && !reserved ? length : 0;
}

}  // namespace

std::string_view word(Model model) { return kModelNames.at(static_cast<std::size_t>(model)); }

std::string_view word(Order order) { return pick(order, {"relaxed", "acquire", "release", "acq_rel", "seq_cst"}); }

std::string_view word(Verdict verdict) { return pick(verdict, {"verified", "violation", "inconclusive"}); }

std::string_view word(FaultKind kind) {
  return pick(kind, {"", "assertion", "data-race", "deadlock", "livelock", "invalid-access", "crash", "leak"});
}

std::string_view word(OnX86 answer) { return pick(answer, {"shown", "faulty", "hidden", "unknown"}); }

bool is_access(Operation operation) {
  return operation <= Operation::kSpuriousCasFailure || operation == Operation::kPlainRead ||
         operation == Operation::kPlainWrite;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string_view coverage(Model model) {
  return pick(model, {"This covers x86-64 and AArch64.",
                      "This covers x86-64. It does not cover AArch64, whose load buffering rc11 assumes away.",
                      "This covers x86-64, if the compiler keeps the accesses in order. It does not cover AArch64.",
                      "This covers interleavings only. It does not cover AArch64 or x86-64, which both reorder."});
}

std::string assumptions_text(const std::vector<std::string>& assumptions) {
  std::string text;
  for (const std::string& assumption : assumptions) text += "assumes: " + printable(assumption) + "\n";
  return text;
}

std::string hardware_verdict(FaultKind kind, OnX86 answer) {
  if (kind == FaultKind::kDataRace) {
    return fmt::format(
        "A data race is undefined behaviour on every machine.\n{}",
        pick(answer,
             {"", "The program is faulty on x86-64 hardware too, even if the compiler keeps the accesses in order.",
              "The reordering behind it cannot happen on x86-64 unless the compiler makes it, and may on "
              "AArch64.",
              "AArch64 may show it. A short search did not settle whether x86-64 hardware hides it."}));
  }
  return std::string(
      pick(answer,
           {"This can happen on x86-64, and may on AArch64.",
            "This execution is allowed by C++ and may happen on AArch64. x86-64 cannot produce it, but is not safe:\n"
            "--model x86-64 finds another fault.",
            "This is allowed by C++, cannot happen on x86-64, may on AArch64.",
            "This execution is allowed by C++ and may happen on AArch64. x86-64 cannot produce it; whether it has\n"
            "another fault is not known until a search with --model x86-64 ends."}));
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result += length > 0 ? std::string(text.substr(0, length))
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string result;
  for (const std::string_view line : split_lines(text))
    result += fmt::format("{}{}\n", line.empty() ? "" : margin, line);
  return result;
}

}  // namespace fencepost::checker
