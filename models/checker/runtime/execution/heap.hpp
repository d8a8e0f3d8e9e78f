// The program's heap. Freed memory is not handed out again, so that every use of it is caught. That would hide ABA
// through the allocator, so where a freed address matters the search also tries reuse: see reuse.hpp.
#pragma once

#include "models/checker/runtime/execution/arena.hpp"
#include "models/checker/runtime/execution/shadow.hpp"

namespace fencepost::checker {

/// For the running thread. The alignment is a power of two.
void* allocate_block(std::size_t size, std::size_t alignment, Allocator allocator);
void free_block(Address address, Allocator allocator);
/// For memory whose life ends. libstdc++'s mutexes have no destructor that could say so.
void require_no_held_mutex(Range memory);

/// The block whose room holds the address, if any.
Block* find_block(Address address);

/// Those of an aligned word that lie in the block, as a mask. The block may be null.
std::uint8_t bytes_within(const Block* block, Address word);

/// Before the first access to a word of a heap, tells the shadow memory of the block's allocation, and which bytes lie
/// in no block. So an allocation costs the shadow nothing for the bytes that are never used.
void introduce_heap_word(Address word, std::uint8_t accessed, AccessType type);

}  // namespace fencepost::checker
