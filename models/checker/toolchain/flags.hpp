// Turns the flags that a user wrote for their own compiler into those with which Clang compiles checked code.
#pragma once

#include <string_view>

#include "models/checker/toolchain/users_compiler.hpp"

namespace fencepost::checker {

/// All that decides what the source means: the dialect, macros and headers. They are those of an ordinary build.
Words language_flags(Language language, const Words& users, const Toolchain& toolchain);

/// Removes the flags that Clang's diagnostics reject, and returns them. Those that change what a program means stay.
Words take_rejected_flags(Words& flags, std::string_view diagnostics);

}  // namespace fencepost::checker
