#include "models/checker/hotspot/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "models/checker/hotspot/jdk.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

/// So that TaskQueue, taskqueue and task_queue are one name.
std::string folded(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : std::vector<unsigned char>(name.begin(), name.end())) {
    if (letter != '_' && letter != '-') letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

bool matches(const Unit& unit, const std::string& name) {
  const std::string wanted = folded(name);
  const auto starts = [&](const std::filesystem::path& file) {
    return folded(file.stem().native()).starts_with(wanted);
  };
  return !wanted.empty() && (folded(unit.name) == wanted || std::ranges::all_of(unit.scenarios, starts));
}

std::vector<Unit> all_units() {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(scenario_folder())) {
    if (entry.path().extension() == ".cpp") files.insert(entry.path());
  }
  std::vector<Unit> units;
  for (const std::filesystem::path& file : files) {
    const std::vector<std::string> names = fields_of(file, "Unit");
    if (names.size() != 1) throw UsageError(fmt::format("{} needs one '// Unit: NAME' line", file.string()));
    auto unit = std::ranges::find(units, names[0], &Unit::name);
    if (unit == units.end()) unit = units.insert(unit, {names[0], "", {}});
    for (const std::string& header : fields_of(file, "Only with")) unit->only_with = header;
    unit->scenarios.push_back(file);
  }
  return units;
}

}  // namespace

std::vector<Unit> find_units(const std::vector<std::string>& names) {
  std::vector<Unit> units = all_units();
  for (const std::string& name : names) {
    if (std::ranges::any_of(units, [&](const Unit& unit) { return matches(unit, name); })) continue;
    std::string known;
    for (const Unit& unit : units) known += (known.empty() ? "" : ", ") + unit.name;
    throw UsageError(fmt::format("there is no unit '{}'. The units are {}", name, known));
  }
  std::erase_if(units, [&](const Unit& unit) {
    return !names.empty() && std::ranges::none_of(names, [&](const std::string& name) { return matches(unit, name); });
  });
  return units;
}

}  // namespace fencepost::checker
