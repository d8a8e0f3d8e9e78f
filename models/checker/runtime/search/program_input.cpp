#include "models/checker/runtime/search/program_input.hpp"

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {

FENCEPOST_EXPORT std::uint8_t __fencepost_input(std::uint8_t index) {
  // Every schedule of one input proves nothing about the others.
  if (program.self != nullptr && program.settings().mode == Mode::kExhaustive) {
    program.note_gap(Gap::Cause::kUnmodelled, "fencepost_input, which gives only zeros outside `fencepost fuzz`");
  }
  return program_input.read(index);
}

}  // namespace fencepost::checker
