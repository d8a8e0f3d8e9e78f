// Tells the callers of a thin wrapper apart.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "models/checker/orders/scenario.hpp"

namespace fencepost::checker {

struct Callers {
  std::string wrapper;    ///< The function that holds the site.
  std::size_t level = 0;  ///< In Origin::levels.
  std::set<Position> positions;
};

/// Empty unless the site is the only operation of a function of a few lines. Wrappers of wrappers are seen through.
Callers callers_of(const SourceSite& site, const Scenarios& scenarios);

/// Whether a chosen position performs the site through thin wrappers alone.
bool is_called_from(const SourceSite& site, const Scenarios& scenarios,
                    const std::function<bool(const Position&)>& chosen);

}  // namespace fencepost::checker
