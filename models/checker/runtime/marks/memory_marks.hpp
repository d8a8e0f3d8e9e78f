// Marks on their way through memory, for the running thread.
#pragma once

#include "models/checker/runtime/marks/terms.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

Mark load_mark(Address address, std::size_t size);

/// After the write has been announced and made.
void store_mark(Address address, std::size_t size, Mark mark);
/// As that, for the write of an atomic object.
void store_mark_atomically(Address address, std::size_t size, Mark mark);
void clear_marks(Address address, std::size_t size);

/// Announces the write of a copy that is about to be made.
void copy_marks(Address to, Address from, std::size_t size);
/// Announces the write of a fill that is about to be made.
void write_uninitialised(Address address, std::size_t size);

/// Whether any of the bytes depends on the environment.
bool holds_varying_bytes(Address address, std::size_t size);

}  // namespace fencepost::checker
