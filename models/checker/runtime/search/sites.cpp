#include "models/checker/runtime/search/sites.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

struct SiteHash {
  std::size_t operator()(const Site& site) const {
    std::size_t hash = 0;
    for (const Address pc : site.pc) hash = hash * 1000003 + pc;
    return hash;
  }
};

struct KnownSite {
  KnownSite(Order success, Order on_failure) : order(success), failure(on_failure) {}

  Order order;
  Order failure;
  bool reported = false;
};

Channel* site_channel = nullptr;
SpinLock* sites_lock = nullptr;
std::unordered_map<Site, KnownSite, SiteHash> known_sites;

Site site_of(const Thread& thread, const Action& action) {
  Site site{.pc = {thread.caller.pc}, .operation = thread.operation, .order = action.order, .failure = action.failure};
  const Range code = executable().code;
  Address frame = thread.caller.frame_pointer;
  for (Address& pc : std::span(site.pc).subspan(1)) {
    if (!layout::stack(thread.id()).contains(frame) || !code.contains(pointer_to<Address>(frame)[1])) break;
    pc = pointer_to<Address>(frame)[1];
    frame = pointer_to<Address>(frame)[0];
  }
  return site;
}

void report(const Site& site) {
  Results& results = site_channel->results;
  std::unique_lock guard(*sites_lock);
  if (std::ranges::count(std::span(results.sites).first(results.site_count), site) != 0) return;
  if (results.site_count == kMaxSites) {
    guard.unlock();
    runtime.halts.give_up(Incompleteness::Cause::kLimit, "the program has more than 8,192 atomic sites");
  }
  results.sites[results.site_count++] = site;
}

}  // namespace

void use_sites(Channel& channel) {
  site_channel = &channel;
  sites_lock = &make_shared_with_workers<SpinLock>();
  for (const Reordering& asked : std::span(channel.settings.reorderings).first(channel.settings.reordering_count)) {
    known_sites.try_emplace(asked.site, asked.order, asked.failure);
  }
}

void apply_reordering(Action& action) {
  const Site site = site_of(running_thread(), action);
  KnownSite& known = known_sites.try_emplace(site, site.order, site.failure).first->second;
  if (!runtime.options.what_if && !std::exchange(known.reported, true)) report(site);
  action.order = known.order;
  action.failure = known.failure;
}

}  // namespace fencepost::checker
