// Marks on their way into a function and out of one, where either side may be code that is not instrumented.
#pragma once

#include <string>
#include <string_view>

#include "models/checker/runtime/marks/terms.hpp"
#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// What a function outside the executable does with an argument that depends on the environment.
enum class MarkedArguments : std::uint8_t {
  kRefused,
  kTaken,     ///< Its interceptor takes them from their slots before anything else.
  kComputed,  ///< It only computes its result from them.
};
void describe_import(Address code, std::string_view name, MarkedArguments arguments);

/// Ends the search as inconclusive.
[[noreturn]] void refuse_varying_argument(std::string_view function);
std::string demangled(std::string_view name);

// For an interceptor.
/// Slots count scalars, so a Halves has two.
Marked take_argument(unsigned slot, Value value);
/// Whether any depends on the environment. One that is uninitialised is a fault.
bool take_all_arguments();
/// A mark that says only that a result depends on the environment. It is unlike any other in the execution.
Mark opaque_result();
/// Call last.
std::uint64_t give_result(Marked result, unsigned slot = 0);

}  // namespace fencepost::checker
