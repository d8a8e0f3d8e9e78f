// Debug information does not say what a heap block holds. These infer it from the code round the block.
#pragma once

#include "models/checker/report/debug_info.hpp"

namespace fencepost::checker {

/// From the container or the `new` expression that allocated the block. The block may hold several of that type.
Die type_from_allocation(DebugInfo& debug, const Place& place);

/// From the pointers of the user's function in `frames`, if all that fit the block's size have one type.
Die type_from_pointers(const Frames& frames, std::uint64_t block_size);

}  // namespace fencepost::checker
