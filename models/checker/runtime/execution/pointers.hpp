// Looks through the program's memory for pointers, as a conservative garbage collector does.
#pragma once

#include <functional>

#include "models/checker/runtime/process/layout.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {

/// Calls `visit` with each word that is so aligned, less any tag in its top bits.
template <Address kAlignment = sizeof(Address)>
void for_each_pointer(Range memory, auto visit) {
  for (Address word = (memory.begin + kAlignment - 1) & -kAlignment; word + sizeof word <= memory.end;
       word += kAlignment)
    visit(static_cast<Address>(read_memory(word, sizeof word)) & kPointerBits);
}

/// All that may hold a pointer, besides the heap: globals, live values and variables, and what the library keeps.
void for_each_root(const std::function<void(Range)>& visit);

/// False only if no root and no block holds an address within `target`.
bool may_be_pointed_to(Range target);

}  // namespace fencepost::checker
