// A file's tokens, from Clang's lexer.
#pragma once

#include <vector>

#include "models/checker/parser/records.hpp"
#include "models/checker/parser/unit.hpp"

namespace fencepost::checker {

/// Without comments and directives, and with the code of every branch of an #if.
std::vector<Token> tokens_in(const Unit& unit);

}  // namespace fencepost::checker
