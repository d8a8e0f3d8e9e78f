// The runtime's functions that these files call. See abi/hooks.hpp.
#pragma once

extern "C" {
void __fencepost_at_thread_end(void (*function)(void*), void* argument) noexcept;
void __fencepost_wait_in_library() noexcept;
}
