// Takes over the calls that the program makes to other modules.
#pragma once

namespace fencepost::checker {

/// Rewrites the links of the executable and of its C++ library. A function that the executable imports goes to its
/// interceptor, or to the real one if its effects are known. Calling any other ends the search as inconclusive.
void divert_imports();

}  // namespace fencepost::checker
