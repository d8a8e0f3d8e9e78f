// Finds out whether x86-64 can show a fault that C++ allows.
#pragma once

#include <cstdint>

#include "models/checker/client/reordered.hpp"

namespace fencepost::checker {

enum class OnX86 : std::uint8_t {
  kShown,    ///< It can produce this very execution.
  kFaulty,   ///< It can produce a faulty execution, perhaps another.
  kHidden,   ///< A complete search shows that it produces none, if the compiler keeps the accesses in order.
  kUnknown,  ///< That search was cut.
};

/// `trace` is a fault of `program` under `reorder`.
OnX86 ask_x86(const Trace& trace, ReorderedProgram& program, const Reorder& reorder, TimeLimit limit);

}  // namespace fencepost::checker
