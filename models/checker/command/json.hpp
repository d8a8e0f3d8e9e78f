// Reports as JSON. Every field is always present, and null where it does not apply.
#pragma once

#include <string>

#include "models/checker/command/check.hpp"

namespace fencepost::checker {

std::string to_json(const CheckReport& report);

}  // namespace fencepost::checker
