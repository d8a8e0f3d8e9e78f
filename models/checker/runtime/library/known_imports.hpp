// Library functions that need no interceptor, by what they do to the program's memory.
#pragma once

#include <cstdint>
#include <string_view>

namespace fencepost::checker {

enum class ImportEffect : std::uint8_t {
  kUnknown,
  kPure,       ///< A function of its arguments and of what never changes.
  kContained,  ///< Touches nothing that threads share, except through calls that are intercepted in their turn.
  kReadsObject,
  kWritesObject,  ///< The object is its first argument that is an integer or a pointer.
};

/// For a function that the executable imports.
ImportEffect effect_of_import(std::string_view name);

/// What such a function does through its second argument: kReadsObject, kWritesObject or, for nothing, kContained.
ImportEffect effect_on_second_argument(std::string_view name);

/// Which argument of such a function is a whole istream or ostream, whose state and buffer it uses.
enum class StreamArgument : std::uint8_t { kNone, kFirst, kSecond };
StreamArgument stream_argument_of(std::string_view name);

/// For one that the C++ library imports: whether it brings in something from outside the process, or changes it.
bool reaches_outside(std::string_view name);

}  // namespace fencepost::checker
