// A replay token: one word, safe in any shell, that names one execution of a program.
#pragma once

#include <string>
#include <string_view>

#include "models/checker/client/search.hpp"

namespace fencepost::checker {

std::string replay_token(const SearchRequest& request, const Schedule& schedule);

/// Makes `request` replay the token's execution under the token's model. Throws UsageError for a damaged token.
void apply_token(std::string_view token, SearchRequest& request);

}  // namespace fencepost::checker
