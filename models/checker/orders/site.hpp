// One memory order, as written at one position in the user's source.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

#include "models/checker/abi/trace.hpp"
#include "models/checker/report/source.hpp"

namespace fencepost::checker {

/// What an order applies to. A CAS has two.
enum class Role : std::uint8_t { kLoad, kStore, kUpdate, kCas, kCasFailure, kFence };

/// All inlined copies and instantiations are one site, as long as they have the same order.
struct SourceSite {
  Position position;
  Role role;
  Order order;

  auto operator<=>(const SourceSite&) const = default;
};

std::string_view word(Role role);

/// The sites of one operation: two for a CAS, and otherwise one.
std::vector<SourceSite> sites_at(const Position& position, Operation operation, Order order, Order failure);

/// The orders that are one step weaker.
std::vector<Order> next_weaker(Role role, Order order);

/// Whether x86-64 uses the same instructions for the site with any weaker order.
bool same_code_on_x86(const SourceSite& site);

}  // namespace fencepost::checker
