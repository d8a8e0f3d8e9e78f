// The clock is virtual, which would make a program that takes a seed from it look deterministic.
#pragma once

#include <cstdint>
#include <span>

#include "models/checker/engine/sampler.hpp"

namespace fencepost::checker {

/// Runs a complete execution again from other starting times. Returns whether it then takes another course, prints
/// something else, or writes values that differ by anything but the difference in time.
bool depends_on_the_time(const Graph& graph, std::uint64_t seed);

/// Whether the program, as it is set to run now, takes exactly these steps. It builds `graph` anew.
bool can_take(std::span<const RecordedStep> steps, Graph& graph);

}  // namespace fencepost::checker
