#include "models/checker/orders/site.hpp"

#include <array>

namespace fencepost::checker {

std::string_view word(Role role) {
  constexpr std::array<std::string_view, 6> kWords{"load", "store", "update", "cas", "cas-failure", "fence"};
  return kWords.at(static_cast<std::size_t>(role));
}

std::vector<SourceSite> sites_at(const Position& position, Operation operation, Order order, Order failure) {
  if (operation == Operation::kCas) return {{position, Role::kCas, order}, {position, Role::kCasFailure, failure}};
  if (operation == Operation::kLoad) return {{position, Role::kLoad, order}};
  if (operation == Operation::kStore) return {{position, Role::kStore, order}};
  return {{position, operation == Operation::kFence ? Role::kFence : Role::kUpdate, order}};
}

std::vector<Order> next_weaker(Role role, Order order) {
  if (order == Order::kRelaxed) return {};
  if (order == Order::kAcquire || order == Order::kRelease) return {Order::kRelaxed};
  if (role == Role::kLoad || role == Role::kCasFailure) return {Order::kAcquire};
  if (role == Role::kStore) return {Order::kRelease};
  if (order == Order::kSeqCst) return {Order::kAcqRel};
  return {Order::kAcquire, Order::kRelease};
}

bool same_code_on_x86(const SourceSite& site) {
  return site.order != Order::kSeqCst || (site.role != Role::kStore && site.role != Role::kFence);
}

}  // namespace fencepost::checker
