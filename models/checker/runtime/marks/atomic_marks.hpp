// Marks on their way through atomic objects. A read has the mark of the write that it reads from.
//
// The engine compares values by their bits, which for a value that depends on the environment decide nothing. So such a
// write is in no round of a loop, and a CAS must be shown to go the same way in every course.
#pragma once

#include "models/checker/runtime/execution/locations.hpp"
#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

/// Call when the running thread has located an action on the object. A plain write may have changed only its mark.
void locate_mark(Locations::Object& object, Action& action);

/// Call when it has performed that action. Returns the mark of what it read.
Mark follow_marks(Marked operand, Marked expected);

}  // namespace fencepost::checker
