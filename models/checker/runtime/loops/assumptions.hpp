// What a search assumes of a program, and its evidence on that. All workers share it.
//
// Several reductions are sound only for most programs, on conditions that take a whole search to check. So the search
// assumes them and collects evidence. If that refutes an assumption, it starts again without it, and only a pass
// that refutes nothing gives the verdict.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "models/checker/runtime/execution/identity.hpp"
#include "models/checker/runtime/process/layout.hpp"
#include "models/checker/runtime/process/shared_list.hpp"

namespace fencepost::checker {

/// Evidence about four bytes of memory, gathered over all executions. Unrelated addresses may share an entry, which
/// costs time and never soundness.
enum Evidence : std::uint32_t {
  kAccessorBits = 0x7f,         ///< One more than the first thread to access them while others were running.
  kShared = 1U << 7U,           ///< So did another thread.
  kOverwritten = 1U << 8U,      ///< Plainly written, or freed, while others were running.
  kLooselyWritten = 1U << 9U,   ///< Likewise, by a thread that had read from one that it had not synchronised with.
  kContended = 1U << 10U,       ///< A store was followed by another thread's write that it did not lead up to.
  kReadInDropped = 1U << 11U,   ///< Read in a round that was taken back, so a race with it would go unseen.
  kReadInCut = 1U << 12U,       ///< Read in a round at which its thread was cut while the others went on.
  kWrittenInRound = 1U << 13U,  ///< Plainly written in a round of either kind, as if nobody else could see that.
  kStoredInRound = 1U << 14U,   ///< Stored again in a round, as if nobody had written in between.
  kPlainlyRead = 1U << 15U,     ///< While others were running, as is the next.
  kAtomicallyWritten = 1U << 16U,
  kPlainlyReadInRound = 1U << 17U,  ///< In a round of either kind, as is the next.
  kAtomicallyWrittenInRound = 1U << 18U,
  kSuspect = 1U << 19U,  ///< An earlier pass refuted the assumption: rounds get no benefit of the doubt.
};

/// A location that is accessed in several sizes.
struct MixedSizeWord {
  Address address;
  std::uint64_t size;
  bool operator==(const MixedSizeWord&) const = default;
};

class SearchAssumptions {
 public:
  static constexpr std::size_t kMaxMixedSizeWords = 4096;
  static constexpr std::size_t kMaxBoundedLoops = 256;
  static constexpr std::size_t kMaxReuses = 64;
  static constexpr int kMaxOrderedIds = 5;

  struct Lineage {
    ThreadId parent;
    std::uint16_t birth;  ///< How many threads the parent had spawned before.
    bool operator==(const Lineage&) const = default;
  };

  void note_access(Address address, ThreadId thread, std::uint32_t evidence) {
    const std::uint32_t known = entry(address).load(std::memory_order_relaxed);
    const bool familiar = (known & kShared) != 0 || (known & kAccessorBits) == thread + 1U;
    if (!familiar || (known & evidence) != evidence) note_new_access(address, thread, evidence);
  }
  void note(Address address, std::uint32_t evidence);
  bool is_suspect(Address address) { return (entry(address).load(std::memory_order_relaxed) & kSuspect) != 0; }

  void note_waiter(Address address, ThreadId thread);
  void ask_for_rounds(Address address, int count);
  /// How many idle rounds on this address to keep: waits could use up a notify_one, and locks could fail a try_lock.
  int rounds_to_keep(Address address) { return waits(address).kept; }

  /// False if the list is full.
  bool ask_for_reuse(const Reuse& reuse);

  /// A thread's id is made from its number, which is its ThreadId until the program compares ids by their order. The
  /// search is then run once for each way of sharing the numbers among the threads that were compared.
  [[nodiscard]] ThreadId number_of(ThreadId thread) const {
    return static_cast<ThreadId>(thread ^ renumbered_[thread]);
  }
  [[nodiscard]] ThreadId thread_numbered(ThreadId number) const;
  void set_number(ThreadId thread, ThreadId number) { renumbered_[thread] = static_cast<ThreadId>(thread ^ number); }
  void note_ordered_ids(ThreadSet ids);
  [[nodiscard]] ThreadSet ordered_ids() const { return ordered_ids_; }
  /// False once every order has had its turn. No worker may be running.
  bool next_order_of_ids();

  /// Whether the evidence so far refutes an assumption of this pass.
  [[nodiscard]] bool refuted() const { return refuted_.load(std::memory_order_relaxed); }
  /// Gives up the refuted assumptions. No worker may be running.
  void drop_refuted();

  /// Makes all workers abandon the pass, which cannot go on as it began.
  std::atomic<bool> start_again;
  /// There were too many orders of blocks to explore, so the search can prove nothing, and takes only one.
  std::atomic<bool> blocks_keep_one_order;
  SharedList<Reuse, kMaxReuses> reuses;
  SharedList<MixedSizeWord, kMaxMixedSizeWords> mixed_size_words;
  SharedList<Address, kMaxBoundedLoops> bounded_loops;
  /// Thread i + 1 is at index i.
  SharedList<Lineage, kMaxThreads - 1> threads;

 private:
  struct Waits {
    std::atomic<ThreadSet> waiters;
    std::atomic<int> wanted;
    int kept;
  };

  std::atomic<std::uint32_t>& entry(Address address) {
    constexpr Address kSpread = 0x9e37;
    return evidence_[(address / 4 + address / (8 * layout::kMegabyte) * kSpread) % evidence_.size()];
  }
  Waits& waits(Address address) { return waits_[address / 4 % waits_.size()]; }
  void note_new_access(Address address, ThreadId thread, std::uint32_t evidence);
  void check(const Waits& entry);

  std::atomic<bool> refuted_;
  std::atomic<ThreadSet> ordered_ids_;
  std::array<ThreadId, kMaxThreads> renumbered_;  // Each ThreadId XOR its number.
  std::array<Waits, 251> waits_;
  std::array<std::atomic<std::uint32_t>, 1U << 18U> evidence_;
};

}  // namespace fencepost::checker
