// Asks Z3, which runs as a process of its own from the first question on. The program's C++ library is taken over in
// this one, so a library that uses it cannot be loaded.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fencepost::checker {

enum class Satisfiable : std::uint8_t { kNo, kYes, kUndecided };

/// Nothing, if Z3 cannot be run or has not answered after ten seconds. If the answer is yes, `values` are those of the
/// integer variables `names`, which cannot be negative. kUndecided comes at a limit on Z3's steps, and so is the same
/// in every run.
std::optional<Satisfiable> solve(const std::string& text, const std::vector<std::string>& names = {},
                                 std::vector<std::uint64_t>* values = nullptr);

}  // namespace fencepost::checker
