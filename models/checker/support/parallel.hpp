// Runs independent tasks side by side.
#pragma once

#include <cstddef>
#include <functional>

namespace fencepost::checker {

/// Runs task(0) to task(count - 1) on up to `jobs` threads. The first exception ends the work, and is thrown on.
void run_tasks(unsigned jobs, std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace fencepost::checker
