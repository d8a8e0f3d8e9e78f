// Saves, loads and resets anything that has a `transfer` member.
#pragma once

#include <vector>

#include "models/checker/runtime/execution/archive.hpp"

namespace fencepost::checker {

/// Has no spare room, so that ASan sees a load which reads more than was saved.
using SavedState = std::vector<std::byte>;

SavedState save_state(auto& part, auto... arguments) {
  Archive<Transfer::kSave> measure;
  part.transfer(measure, arguments...);
  SavedState state(measure.size());
  Archive<Transfer::kSave> archive(state);
  part.transfer(archive, arguments...);
  return state;
}

void load_state(auto& part, SavedState state, auto... arguments) {
  Archive<Transfer::kLoad> archive(state);
  part.transfer(archive, arguments...);
}

void reset_state(auto& part, auto... arguments) {
  Archive<Transfer::kReset> archive;
  part.transfer(archive, arguments...);
}

}  // namespace fencepost::checker
