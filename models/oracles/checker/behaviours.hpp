// All that a script can do, as one search or another found it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace fencepost::testing::checker {

struct Behaviours {
  std::map<std::string, std::uint64_t> outcomes;  ///< With the number of complete executions that give each.
  std::set<std::string> faults;                   ///< Of "data-race", "deadlock" and "livelock".

  bool operator==(const Behaviours&) const = default;

  /// The outcomes and faults that are here and not in `other`, one a line.
  [[nodiscard]] std::string beyond(const Behaviours& other) const {
    std::string text;
    for (const auto& [outcome, count] : outcomes) text += other.outcomes.contains(outcome) ? "" : outcome + '\n';
    for (const std::string& fault : faults) text += other.faults.contains(fault) ? "" : fault + '\n';
    return text;
  }
};

}  // namespace fencepost::testing::checker
