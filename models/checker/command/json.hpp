// Reports as JSON. Every field is always present, and null where it does not apply.
#pragma once

#include <string>

#include "models/checker/command/check.hpp"
#include "models/checker/command/hotspot.hpp"
#include "models/checker/command/orders.hpp"

namespace fencepost::checker {

std::string to_json(const CheckReport& report);
std::string to_json(const Survey& survey);
std::string to_json(const Review& review);

}  // namespace fencepost::checker
