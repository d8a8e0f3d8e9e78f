#include "models/checker/runtime/lessons.hpp"

#include <bit>

namespace fencepost::checker {
namespace {

bool clashes(unsigned evidence) {
  const auto has = [&](unsigned bits) { return (evidence & bits) == bits; };
  return !has(kSuspect) &&
         (has(kShared | kReadInDropped | kOverwritten) || has(kShared | kReadInCut | kLooselyWritten) ||
          has(kShared | kWrittenInRound) || has(kStoredInRound | kContended));
}

}  // namespace

void Lessons::note(Address address, std::uint16_t evidence) {
  std::atomic<std::uint16_t>& known = entry(address);
  if ((known.load(std::memory_order_relaxed) & evidence) == evidence) return;
  if (clashes(known.fetch_or(evidence) | evidence)) refuted_ = true;
}

void Lessons::note_new_access(Address address, ThreadId thread, std::uint16_t evidence) {
  std::atomic<std::uint16_t>& known = entry(address);
  std::uint16_t old = known.load();
  while ((old & kAccessorBits) == 0 &&
         !known.compare_exchange_weak(old, static_cast<std::uint16_t>(old | (thread + 1)))) {
  }
  const bool another = (old & kAccessorBits) != 0 && (old & kAccessorBits) != thread + 1;
  note(address, another ? evidence | kShared : evidence);
}

void Lessons::check(const Waits& entry) {
  if (std::popcount(entry.waiters.load()) > 1 && entry.wanted > entry.kept) refuted_ = true;
}

void Lessons::note_waiter(Address address, ThreadId thread) {
  Waits& entry = waits(address);
  if ((entry.waiters.load(std::memory_order_relaxed) & only(thread)) != 0) return;
  entry.waiters |= only(thread);
  check(entry);
}

void Lessons::ask_for_rounds(Address address, int count) {
  Waits& entry = waits(address);
  for (int old = entry.wanted; old < count && !entry.wanted.compare_exchange_weak(old, count);) {
  }
  check(entry);
}

void Lessons::learn() {
  start_again = false;
  if (!refuted_.exchange(false)) return;
  for (std::atomic<std::uint16_t>& known : evidence_) {
    if (clashes(known.load(std::memory_order_relaxed))) known |= kSuspect;
  }
  for (Waits& entry : waits_) {
    if (std::popcount(entry.waiters.load()) > 1) entry.kept = entry.wanted;
  }
}

}  // namespace fencepost::checker
