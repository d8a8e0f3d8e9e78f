// Tells the program's atomic operations apart by where they are called from, and runs them with other orders.
#pragma once

#include "models/checker/abi/channel.hpp"
#include "models/checker/engine/action.hpp"

namespace fencepost::checker {

void use_sites(Channel& channel);

/// Reports the site of the running thread's next action, and gives the action the orders that the command asked for.
void apply_reordering(Action& action);

}  // namespace fencepost::checker
