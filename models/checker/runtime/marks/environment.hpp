// What the world outside the program does in a run: how its clocks go, in what order its blocks lie, and how many
// threads a futex wake finds.
#pragma once

#include <cstdint>
#include <map>

namespace fencepost::checker {

/// The value of each Unknown, by its id.
using Course = std::map<std::uint64_t, std::uint64_t>;

struct Environment {
  enum class Role : std::uint8_t {
    kFixed,     ///< One course, with no marks, in which all clocks have one epoch. Samples and older tokens take it.
    kExplored,  ///< Every course: see decisions.hpp.
    kReplayed,  ///< The course that a fault needs. If that is empty, any does.
  };
  Role role = Role::kFixed;
  Course course;
  bool finds_uninitialised = true;  ///< Not while a token is replayed that is older than this check.

  bool operator==(const Environment&) const = default;
};

}  // namespace fencepost::checker
