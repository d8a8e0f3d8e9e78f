// One line of the assembly that a compiler writes.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {

#if defined(__x86_64__)
inline constexpr std::string_view kCommentMark = "#";
#else
inline constexpr std::string_view kCommentMark = "//";
#endif

struct Instruction {
  std::string_view mnemonic;  ///< Empty for a label, a comment or a directive. "asm" where inline assembly begins.
  std::string_view operands;
  std::string_view sources;  ///< All the operands but the last.
  std::string_view last;

  explicit Instruction(std::string_view line) {
    const std::string_view text = without_indent(line);
    if (text.starts_with("#APP") || text.starts_with("//APP")) mnemonic = "asm";
    if (!line.starts_with('\t') || text.starts_with('.') || text.starts_with('#') || text.starts_with("//")) return;
    const std::string_view code = without_blanks(text.substr(0, text.find(kCommentMark)));
    mnemonic = code.substr(0, code.find_first_of(kBlanks));
    operands = last = without_indent(code.substr(mnemonic.size()));
    if (const std::size_t comma = last.rfind(", "); comma != std::string_view::npos) {
      sources = last.substr(0, comma);
      last.remove_prefix(comma + 2);
    }
  }

  [[nodiscard]] bool is_any_of(std::initializer_list<std::string_view> prefixes) const {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return mnemonic.starts_with(prefix); });
  }
  [[nodiscard]] bool calls(std::string_view prefix) const {
    return (mnemonic.starts_with("call") || mnemonic == "bl" || mnemonic == "blr") && last.starts_with(prefix);
  }
};

/// Whether a line, without its blanks, is in inline assembly, given whether the one before it was.
inline bool is_written_by_hand(std::string_view text, bool before) {
  if (text == "#APP" || text == "//APP" || text.ends_with("Start of file scope inline assembly")) return true;
  if (text == "#NO_APP" || text == "//NO_APP" || text.ends_with("End of file scope inline assembly")) return false;
  // GCC leaves a block open until its next instruction, so its own tables can follow in the same block.
  return before && !text.starts_with(".cfi_endproc") && !text.starts_with(".Ltext0:");
}

/// Clang follows the call for an atomic load with the load itself, and ignores the result.
inline bool repeats_atomic_loads(std::string_view assembly) {
  return assembly.find("\t.addrsig") != std::string_view::npos;
}

}  // namespace fencepost::checker
