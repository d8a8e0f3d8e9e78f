// The bundled scenarios, by the unit of HotSpot that each checks.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fencepost::checker {

struct Unit {
  std::string name;
  std::string only_with;  ///< If set, the unit exists only in trees that have this file under src/hotspot.
  std::vector<std::filesystem::path> scenarios;
};

/// The units whose name or scenarios match one of `names`, or else all. Throws UsageError if a name matches none.
std::vector<Unit> find_units(const std::vector<std::string>& names);

}  // namespace fencepost::checker
