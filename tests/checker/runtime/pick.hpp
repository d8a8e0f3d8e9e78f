// Draws numbers within a RapidCheck property.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace fencepost::checker {

/// From `first` to `last` inclusive, and uniform whatever the size of the case. It shrinks towards `first`.
template <class T = int>
T pick(std::int64_t first, std::int64_t last) {
  return static_cast<T>(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(first, last + 1)));
}

}  // namespace fencepost::checker
