// The words that reports share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/checker/client/hardware.hpp"
#include "models/checker/client/search.hpp"

namespace fencepost::checker {

/// By Model.
inline constexpr std::array<std::string_view, 4> kModelNames{"c++20", "rc11", "x86-64", "sc"};

std::string_view word(Model model);
std::string_view word(Order order);
std::string_view word(Verdict verdict);
std::string_view word(FaultKind kind);
std::string_view word(OnX86 answer);

/// Whether the operation reads or writes the bytes of its place, unlike one on a lock or a thread.
bool is_access(Operation operation);

/// "1 execution", "65,536 executions".
std::string counted(std::uint64_t count, std::string_view noun);

/// Which machines a search under this model speaks for, as a sentence.
std::string_view coverage(Model model);

/// One "assumes: " line for each.
std::string assumptions_text(const std::vector<std::string>& assumptions);

/// Which machines can show a fault, in a sentence or two.
std::string hardware_verdict(FaultKind kind, OnX86 answer);

/// Valid UTF-8 that cannot steer a terminal: other bytes, and controls except new line and tab, become \xNN.
std::string printable(std::string_view text);

/// Each line of `text` after `margin`, and ended.
std::string indented(std::string_view text, std::string_view margin);

}  // namespace fencepost::checker
