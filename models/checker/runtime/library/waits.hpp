// The steps that every kind of wait is made of.
#pragma once

#include <cstdint>
#include <optional>

#include "models/checker/runtime/library/thread_context.hpp"

namespace fencepost::checker {

/// Joins the waiters of `object`. The fields of `how` that a kWait has are copied.
void begin_wait(const void* object, const Action& how);

/// Returns whether the wait timed out. An untimed one may never return.
bool end_wait(const void* object, const std::optional<Deadline>& deadline);

/// `shared` is for a futex that is not private.
void notify_waiters(const void* object, bool all, bool shared = false);

/// Sleeps if the word holds `value`, as the kernel does. Returns 0, EAGAIN or ETIMEDOUT. In futexes.cpp.
int wait_on_futex(const void* word, std::uint32_t value, const std::optional<Deadline>& deadline, bool shared);

}  // namespace fencepost::checker
