// Chooses the steps of an execution that a reader needs.
#pragma once

#include <span>
#include <vector>

#include "models/checker/report/names.hpp"

namespace fencepost::checker {

std::span<const Step> steps_of(const Trace& trace);
std::span<const Step> stuck_of(const Trace& trace);

struct Selection {
  std::vector<bool> shown;  ///< By step.
  std::size_t cut = 0;      ///< How many of the user's own steps were left out to keep it short.
};

/// Leaves out the library's own steps and, if the rest is long, those that have least to do with the fault.
Selection select_steps(const Trace& trace, DebugInfo& debug, Names& names);

}  // namespace fencepost::checker
