// What `orders` says about one site.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/client/hardware.hpp"
#include "models/checker/orders/site.hpp"
#include "models/checker/report/finding.hpp"

namespace fencepost::checker {

enum class Status : std::uint8_t { kNeeded, kCanWeaken, kRelaxed, kUnreached, kUnknown };

/// What goes wrong with a weaker order.
struct Evidence {
  Order order;
  std::filesystem::path scenario;
  FaultKind kind;  ///< kNone for a load-buffering race.
  Finding finding;
  OnX86 on_x86;
};

struct CallerJudgement {
  Position position;
  Status status;  ///< Of the site, if only this caller's use of it were weakened.
};

struct Judgement {
  SourceSite site;
  Status status = Status::kUnknown;
  std::optional<Order> suggested = {};
  std::vector<Evidence> evidence = {};  ///< kNeeded: one for each next weaker order.
  bool given_suggestions = false;       ///< It could be weakened alone, but not with the sites before it.
  std::string cause = {};               ///< kUnknown: why.
  std::string wrapper = {};             ///< The function through which the operation is performed, if that matters.
  std::vector<CallerJudgement> callers = {};
};

}  // namespace fencepost::checker
