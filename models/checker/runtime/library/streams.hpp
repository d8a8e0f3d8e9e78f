// What a call on a stream accesses, where the library's code runs unseen: the stream's state, and its buffer.
#pragma once

#include "models/checker/runtime/library/known_imports.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// They are made once, before the search.
void set_up_standard_streams();

/// Whether the address is within std::cout or its kin; and whether calls on that do not race.
bool is_standard_stream(Address address);
bool is_synchronised_stream(Address address);

/// `stream` is an istream or an ostream that has been constructed.
void access_stream(Address stream, ImportEffect effect);

}  // namespace fencepost::checker
