// Leaving out a round leaves out its plain accesses, and with them any race that only they have:
//
//   while (!done.load(relaxed)) use(progress);  // reads `progress` only in rounds that are idle
//
// Soundness: an access may be dropped if it adds no race, because the thread has made one like it that some execution
// has alone; or if no other thread is running, or can know its block; or, by assumption, if no execution has a
// conflicting access to those bytes. The assumption is recorded as evidence, and `is_refuted` in assumptions.cpp says
// what contradicts it.
#include <algorithm>

#include "models/checker/runtime/loops/rounds.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {
namespace {

template <class Body>
void for_each_unit(const LoggedAccess& access, Body body) {
  for (Address unit = access.address & ~Address{3}; unit < access.address + access.size; unit += 4) body(unit);
}

bool is_suspect(const LoggedAccess& access) {
  bool suspect = false;
  for_each_unit(access, [&](Address unit) { suspect |= runtime.options.assumptions->is_suspect(unit); });
  return suspect;
}

// The accesses since the thread's last write before the round, or since the round before if that is earlier.
class Precedents {
 public:
  Precedents(Thread& thread, int start) {
    LoopWindow& window = thread.window;
    int index = start - 1;
    while (index >= window.oldest() && !event_of(thread, index).writes) --index;
    if (const int visit = earlier_visit(thread, start); visit >= window.oldest()) index = std::min(index, visit);
    const bool from_the_first = index < window.oldest() && window.oldest() == window.first_watched;
    const std::size_t first = from_the_first ? 0 : window.snapshot(std::max(index, window.oldest())).accesses;
    accesses_ = std::span(window.accesses).subspan(first, window.snapshot(start).accesses - first);
  }

  // Rounds repeat their accesses in order, so each search starts where the last one ended.
  bool has(const LoggedAccess& access) {
    for (std::size_t tried = 0; tried < accesses_.size();
         ++tried, next_ = next_ + 1 == accesses_.size() ? 0 : next_ + 1) {
      const LoggedAccess& earlier = accesses_[next_];
      const bool races_as_much =
          earlier.writes || earlier.type == access.type || access.type == AccessType::kAtomicRead;
      if (earlier.covers(access) && races_as_much) return true;
    }
    return false;
  }

 private:
  std::span<const LoggedAccess> accesses_;
  std::size_t next_ = 0;
};

}  // namespace

bool may_drop_accesses(Thread& thread, int start, bool retractable) {
  if (!runtime.state.threads.are_concurrent()) return true;
  const std::span<const LoggedAccess> dropped = thread.window.accesses_since(thread.window.snapshot(start));
  Precedents precedents(thread, start);
  const auto is_private = [&](const LoggedAccess& access) {
    return thread.arena.is_unpublished(access.address) && !runtime.options.reuses_memory;
  };
  for (const LoggedAccess& access : dropped) {
    if (is_suspect(access) && !is_private(access) && !precedents.has(access)) return false;
  }
  for (const LoggedAccess& access : dropped) {
    if (is_private(access) || (!access.writes && precedents.has(access))) continue;
    std::uint32_t evidence = access.writes ? kWrittenInRound : retractable ? kReadInDropped : kReadInCut;
    if (access.type == AccessType::kRead) evidence |= kPlainlyReadInRound;
    if (access.type == AccessType::kAtomicWrite) evidence |= kAtomicallyWrittenInRound;
    for_each_unit(access, [&](Address unit) { runtime.options.assumptions->note(unit, evidence); });
  }
  return true;
}

bool unlock_shows_changes(Thread& thread) {
  LoopWindow& window = thread.window;
  const auto section =
      std::span(window.accesses).subspan(std::exchange(window.checked_accesses, window.accesses.size()));
  return std::ranges::any_of(section, [&](const LoggedAccess& access) {
    return access.writes && is_suspect(access) && changed_memory(section, access);
  });
}

}  // namespace fencepost::checker
