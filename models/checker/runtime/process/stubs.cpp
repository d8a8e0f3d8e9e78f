#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

constinit thread_local FrameLink __fencepost_frame = 0;
Caller* fencepost_caller = nullptr;
std::array<Address, kEventStubs> fencepost_event_targets;

}  // namespace fencepost::checker
