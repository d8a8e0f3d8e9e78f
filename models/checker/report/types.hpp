// Names the parts of an object, and prints values, by their types.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "models/checker/engine/terms.hpp"
#include "models/checker/report/die.hpp"

namespace fencepost::checker {

struct Part {
  std::string path;  ///< Such as ".slots[2].next". The standard library's private members are left out.
  Die type;          ///< Empty if the bytes are not exactly one part.
};

/// Several parts may start at one address: a structure and its first member.
enum class Depth : std::uint8_t {
  kInnermost,  ///< What an access touches.
  kOutermost,  ///< What a pointer points at.
};

/// The `size` bytes at `offset` in an object of `type`. A size of 0 fits any part.
Part find_part(const Die& type, std::uint64_t offset, std::uint64_t size, Depth depth);

/// A short name for a type, without namespaces or template arguments.
std::string type_name(const Die& type);

/// Names what an address points at, given the type of that if it is known. Returns nothing if it cannot.
using PointerNamer = std::function<std::string(std::uint64_t address, const Die& type)>;

/// `type` may be empty.
std::string format_value(Value value, std::uint64_t size, const Die& type, const PointerNamer& target);

}  // namespace fencepost::checker
