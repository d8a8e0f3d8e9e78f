// Finds the sites that no scenario reaches.
#pragma once

#include <vector>

#include "models/checker/orders/scenario.hpp"

namespace fencepost::checker {

/// Looks in the user's files that the scenarios include, and in every source file under Dialect::own.
std::vector<SourceSite> unreached_sites(const Scenarios& scenarios, const Dialect& dialect);

}  // namespace fencepost::checker
