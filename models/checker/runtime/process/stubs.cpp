#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

[[gnu::tls_model("initial-exec")]] constinit thread_local FrameLink __fencepost_frame = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local MarkSlots __fencepost_marks{};
Caller* fencepost_caller = nullptr;
std::array<Address, kEventStubs> fencepost_event_targets;

}  // namespace fencepost::checker
