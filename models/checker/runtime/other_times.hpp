// The clock is virtual, and takes one course in each execution. That would hide what a program does at other times.
#pragma once

#include <cstdint>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

/// Runs a complete execution again from other starting times. Returns whether it then takes another course, prints
/// something else, or writes values that differ by anything but the difference in time.
bool depends_on_the_time(const Graph& graph, std::uint64_t seed);

/// Runs a complete execution again with each of these threads in turn, and then all of them, held up for a long time
/// before each reading of the clock. Returns whether it then takes another course.
bool depends_on_the_pace(const Graph& graph, ThreadSet readers);

}  // namespace fencepost::checker
