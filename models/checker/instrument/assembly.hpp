// Tells inline assembly that only computes in registers from all the rest.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fencepost::checker {

enum class Architecture : bool { kX86, kAArch64 };

/// The first instruction of the template that is not known to be harmless. The template is as LLVM holds it: $0 or
/// ${0:k} is an operand, and $$ a dollar sign. `memory_operands` are the numbers of those that lie in memory.
std::optional<std::string> first_unmodelled_instruction(std::string_view text, Architecture architecture,
                                                        std::span<const unsigned> memory_operands);

/// Whether assembly outside any function could define one, rather than only name symbols and lay out data.
bool could_define_code(std::string_view text, Architecture architecture);

}  // namespace fencepost::checker
