#include "models/checker/runtime/loops/assumptions.hpp"

#include <bit>

namespace fencepost::checker {
namespace {

bool clashes(unsigned evidence) {
  const auto has = [&](unsigned bits) { return (evidence & bits) == bits; };
  const bool races_across_kinds =
      has(kShared | kPlainlyRead | kAtomicallyWritten) && (has(kReadInDropped) || has(kReadInCut));
  return !has(kSuspect) &&
         (has(kShared | kReadInDropped | kOverwritten) || has(kShared | kReadInCut | kLooselyWritten) ||
          has(kShared | kWrittenInRound) || has(kStoredInRound | kContended) || races_across_kinds);
}

}  // namespace

void Lessons::note(Address address, std::uint32_t evidence) {
  std::atomic<std::uint32_t>& known = entry(address);
  if ((known.load(std::memory_order_relaxed) & evidence) == evidence) return;
  if (clashes(known.fetch_or(evidence) | evidence)) refuted_ = true;
}

void Lessons::note_new_access(Address address, ThreadId thread, std::uint32_t evidence) {
  std::atomic<std::uint32_t>& known = entry(address);
  std::uint32_t old = known.load();
  while ((old & kAccessorBits) == 0 && !known.compare_exchange_weak(old, old | (thread + 1U))) {
  }
  const bool another = (old & kAccessorBits) != 0 && (old & kAccessorBits) != thread + 1U;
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
  for (std::atomic<std::uint32_t>& known : evidence_) {
    if (clashes(known.load(std::memory_order_relaxed))) known |= kSuspect;
  }
  for (Waits& entry : waits_) {
    if (std::popcount(entry.waiters.load()) > 1) entry.kept = entry.wanted;
  }
}

}  // namespace fencepost::checker
