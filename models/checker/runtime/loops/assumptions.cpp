#include "models/checker/runtime/loops/assumptions.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {
namespace {

// Whether the evidence contradicts the assumption that nobody could tell if rounds were left out. It is a necessary
// condition for each way of telling, so a false alarm here costs a pass and never a verdict.
bool is_refuted(std::uint32_t evidence) {
  const auto has = [&](std::uint32_t bits) { return (evidence & bits) == bits; };
  if (has(kSuspect)) return false;  // The assumption has been given up for these bytes.

  // A repeated store is idle only if no other write can come between it and the last.
  if (has(kStoredInRound | kContended)) return true;
  if (!has(kShared)) return false;
  // Any access of another thread could race with a dropped write, or see it.
  if (has(kWrittenInRound)) return true;
  // A read that was taken back left no trace, so any plain write could have raced with it.
  if (has(kReadInDropped | kOverwritten)) return true;
  // A read in a round that was cut stays in the shadow memory, where a racing write meets it. That misses only a write
  // which cannot come until the thread has left its loop, and which learns of that without synchronising.
  if (has(kReadInCut | kLooselyWritten)) return true;
  // A plain read also races with an atomic write, and either of the two may be the one that was left out.
  return has(kPlainlyReadInRound | kAtomicallyWritten) || has(kAtomicallyWrittenInRound | kPlainlyRead);
}

}  // namespace

void SearchAssumptions::note(Address address, std::uint32_t evidence) {
  std::atomic<std::uint32_t>& known = entry(address);
  if ((known.load(std::memory_order_relaxed) & evidence) == evidence) return;
  if (is_refuted(known.fetch_or(evidence) | evidence)) refuted_ = true;
}

void SearchAssumptions::note_new_access(Address address, ThreadId thread, std::uint32_t evidence) {
  std::atomic<std::uint32_t>& known = entry(address);
  std::uint32_t old = known.load();
  while ((old & kAccessorBits) == 0 && !known.compare_exchange_weak(old, old | (thread + 1U))) {
  }
  const bool another = (old & kAccessorBits) != 0 && (old & kAccessorBits) != thread + 1U;
  note(address, another ? evidence | kShared : evidence);
}

void SearchAssumptions::check(const Waits& entry) {
  if (std::popcount(entry.waiters.load()) > 1 && entry.wanted > entry.kept) refuted_ = true;
}

void SearchAssumptions::note_waiter(Address address, ThreadId thread) {
  Waits& entry = waits(address);
  if ((entry.waiters.load(std::memory_order_relaxed) & only(thread)) != 0) return;
  entry.waiters |= only(thread);
  check(entry);
}

void SearchAssumptions::ask_for_rounds(Address address, int count) {
  Waits& entry = waits(address);
  for (int old = entry.wanted; old < count && !entry.wanted.compare_exchange_weak(old, count);) {
  }
  check(entry);
}

bool SearchAssumptions::ask_for_reuse(const Reuse& reuse) {
  const bool fits = reuses.add(reuse) != kMaxReuses;
  if (fits) refuted_ = true;
  return fits;
}

ThreadId SearchAssumptions::thread_numbered(ThreadId number) const {
  ThreadId thread = number;
  while (number_of(thread) != number) thread = number_of(thread);
  return thread;
}

void SearchAssumptions::note_ordered_ids(ThreadSet ids) {
  if ((ordered_ids_.load(std::memory_order_relaxed) & ids) == ids) return;
  ordered_ids_ |= ids;
  refuted_ = true;
}

bool SearchAssumptions::next_order_of_ids() {
  std::vector<ThreadId> numbers;
  for_each_thread(ordered_ids_, [&](ThreadId thread) { numbers.push_back(number_of(thread)); });
  const bool is_new = std::ranges::next_permutation(numbers).found;
  auto number = numbers.begin();
  for_each_thread(ordered_ids_, [&](ThreadId thread) { set_number(thread, *number++); });
  return is_new;
}

void SearchAssumptions::drop_refuted() {
  start_again = false;
  if (!refuted_.exchange(false)) return;
  renumbered_ = {};
  for (std::atomic<std::uint32_t>& known : evidence_) {
    if (is_refuted(known.load(std::memory_order_relaxed))) known |= kSuspect;
  }
  for (Waits& entry : waits_) {
    if (std::popcount(entry.waiters.load()) > 1) entry.kept = entry.wanted;
  }
}

}  // namespace fencepost::checker
