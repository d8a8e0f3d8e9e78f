#include "models/checker/orders/callers.hpp"

#include <algorithm>

namespace fencepost::checker {
namespace {

constexpr int kThinLines = 4;

bool is_thin(const Level& level) {
  return level.position.file == level.function.file && level.position.line - level.function.line <= kThinLines;
}

}  // namespace

Callers callers_of(const SourceSite& site, const Scenarios& scenarios) {
  std::vector<const Origin*> copies;
  std::vector<const Origin*> others;
  for (const auto& scenario : scenarios) {
    for (const Reached& reached : scenario->reached()) {
      if (reached.origin.levels[0].position != site.position) others.push_back(&reached.origin);
      if (std::ranges::count(reached.sites(), site) > 0) copies.push_back(&reached.origin);
    }
  }
  const Level& own = copies.at(0)->levels[0];
  if (std::ranges::any_of(others, [&](const Origin* other) { return other->levels[0].function == own.function; })) {
    return {};
  }
  // The nearest level at which the callers differ, or else the nearest.
  Callers nearest;
  for (std::size_t level = 1;; ++level) {
    Callers callers{own.name, level, {}};
    for (const Origin* copy : copies) {
      if (level >= copy->levels.size() || !is_thin(copy->levels[level - 1])) return nearest;
      callers.positions.insert(copy->levels[level].position);
    }
    if (callers.positions.size() > 1) return callers;
    if (level == 1) nearest = callers;
  }
}

bool is_called_from(const SourceSite& site, const Scenarios& scenarios,
                    const std::function<bool(const Position&)>& chosen) {
  for (const auto& scenario : scenarios) {
    for (const Reached& reached : scenario->reached()) {
      if (std::ranges::count(reached.sites(), site) == 0) continue;
      const std::vector<Level>& levels = reached.origin.levels;
      for (std::size_t level = 1; level < levels.size() && is_thin(levels[level - 1]); ++level) {
        if (chosen(levels[level].position)) return true;
      }
    }
  }
  return false;
}

}  // namespace fencepost::checker
