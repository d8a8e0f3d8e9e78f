// Finds the sites that no scenario reaches.
#pragma once

#include <vector>

#include "models/checker/orders/scenario.hpp"

namespace fencepost::checker {

std::vector<SourceSite> unreached_sites(const Scenarios& scenarios, const WrittenCalls& written);

}  // namespace fencepost::checker
