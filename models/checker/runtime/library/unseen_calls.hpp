// Calls into a library's own code, which is not instrumented. What each may access is announced before it.
#pragma once

#include "models/checker/runtime/library/known_imports.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {

/// The address of a stub that announces `effect`, and goes on to where the link leads.
Address library_stub(const Module::Link& link, ImportEffect effect);

}  // namespace fencepost::checker
