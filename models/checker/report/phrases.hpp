// Says what one step does.
#pragma once

#include <string>

#include "models/checker/report/finding.hpp"
#include "models/checker/report/names.hpp"

namespace fencepost::checker {

/// What follows the thread's name: "stores ready = 1 (release)".
std::string action_of(const Step& step, DebugInfo& debug, Names& names);

/// The same for a step of Trace::stuck: "waits for lock, which thread 1 holds".
std::string stuck_action_of(const Step& step, Names& names);

/// The user's innermost line in the stack, or else the library's.
Position position_of(const CallStack& stack, DebugInfo& debug);

/// `text` at that line, with the user's calls that led there.
Remark remark_at(const CallStack& stack, std::string text, DebugInfo& debug);

}  // namespace fencepost::checker
