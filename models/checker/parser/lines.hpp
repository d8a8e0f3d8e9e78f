// Maps places in Clang's preprocessed text back to the lines of the source.
#pragma once

#include <cstddef>
#include <map>

#include "models/checker/parser/unit.hpp"

namespace fencepost::checker {

/// `clang -E` does not count the line ends in a raw string, and so writes as many again after it. Up to the next line
/// marker, the lines that the markers give are then too high by that many. This takes them off.
class SourceLines {
 public:
  explicit SourceLines(const Unit& unit);

  SourceLine at(std::size_t offset) const;

 private:
  const Unit& unit_;
  std::map<std::size_t, int> excess_from_{{0, 0}};  ///< By the offset from which it holds.
};

}  // namespace fencepost::checker
