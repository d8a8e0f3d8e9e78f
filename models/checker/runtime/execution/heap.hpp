// The program's heap. Freed memory is not handed out again, so that every use of it is caught. That would hide ABA
// through the allocator, so where a freed address matters the search is run once more with reuse.
#pragma once

#include "models/checker/runtime/execution/arena.hpp"

namespace fencepost::checker {

/// For the running thread. The alignment is a power of two.
void* allocate_block(std::size_t size, std::size_t alignment);
void free_block(Address address);

/// The block whose room holds the address, if any.
Block* find_block(Address address);

}  // namespace fencepost::checker
