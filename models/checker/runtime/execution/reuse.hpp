// An allocator may give out any freed block that fits, and glibc gives a new thread the id of one that is gone.
//
// The search first assumes that neither happens, so that every use of freed memory is caught. Soundness: reuse changes
// an execution only if the program can tell, which takes a comparison of the two values, or arithmetic on both. Those
// leave evidence. If it shows a pair of which one could have had the other's value, the search starts again, and that
// becomes a choice: giving up is a release of a permit, and the taker tries for it, with a weak update.
#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/loops/assumptions.hpp"

namespace fencepost::checker {

struct Block;
struct Thread;

/// Whether it would matter if a CAS that failed had found the old address again, and succeeded. It would not if the
/// thread's previous event read the expected value there, and acquired no more than the CAS does: that event could as
/// well have read the newer write, and the execution in which it does is explored. So a stack's push is no evidence:
///
///   node->next = head.load(relaxed);
///   head.compare_exchange_weak(node->next, node, release);
///
/// A plain read of the old block between the two would race with its free, and be reported.
bool could_be_fooled(const Graph& graph, const Event& cas);

class Reuses {
 public:
  void choose_among(std::vector<Reuse> choices) { choices_ = std::move(choices); }
  [[nodiscard]] const std::vector<Reuse>& choices() const { return choices_; }
  [[nodiscard]] bool is_offered(Identity identity) const;

  // The running thread calls these. Each may perform events.
  void give_up(Identity identity, bool at_finish = false) const;
  [[nodiscard]] std::optional<Identity> take_for(Identity taker) const;

  /// Two values were found to differ. `by_order` if the program asked which is less.
  void note_comparison(Address one, Address other, bool by_order);
  /// The thread's last `length` events may be left out of the search, and with them the only sign of a comparison.
  void note_dropped_round(const Thread& thread, int length);
  /// The value has become a number, of which the program may make anything.
  void note_exposure(Address value);

  /// Looks for new pairs in the execution that has just ended. False if there are too many to explore.
  bool learn_from(const Graph& graph, SearchAssumptions& assumptions) const;

 private:
  [[nodiscard]] bool can_tell_apart(Identity one, Identity other) const;
  void find_blocks_for(Identity given_up, const Block& freed, const Graph& graph, std::vector<Reuse>& found) const;
  void find_threads_for(ThreadId gone, const Graph& graph, std::vector<Reuse>& found) const;

  std::vector<Reuse> choices_;
  // These count in every execution. Each thread has those that count only in its own.
  std::set<std::pair<Identity, Identity>> compared_;
  std::set<Identity> observed_;  // Those that have been compared or exposed.
};

}  // namespace fencepost::checker
