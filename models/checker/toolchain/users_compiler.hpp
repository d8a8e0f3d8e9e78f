// The compiler that $CXX or $CC names. It compiles nothing here. It says which standard library the program is for, and
// links the program to it.
#pragma once

#include <string>
#include <vector>

namespace fencepost::checker {

using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

enum class Language : bool { kC, kCxx };

/// The Clang that fits the checker's plugin.
Words our_clang(Language language);

/// As in make, the variable may hold a command with arguments. The default is gcc or g++. Only a Clang takes -stdlib,
/// so with that among the flags any other gives way to ours.
Words users_compiler(Language language, const Words& flags);

struct Toolchain {
  bool is_clang = false;
  /// What makes our Clang see the same machine, headers and flags as the user's compiler does.
  Words flags;
};

/// Throws UsageError if the compiler cannot be run.
Toolchain describe_users_compiler(Language language, const Words& flags);

}  // namespace fencepost::checker
