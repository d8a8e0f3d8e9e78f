// A compiler reads more flags from the file that a word such as @flags.txt names.
#pragma once

#include "models/checker/support/process.hpp"

namespace fencepost::checker {

/// Puts each such file's words in its place. A word that names no file stays, for the compiler to complain of.
Words with_response_files_read(const Words& flags, int depth = 0);

}  // namespace fencepost::checker
