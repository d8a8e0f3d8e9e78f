#include "models/checker/client/hardware.hpp"

namespace fencepost::checker {
namespace {

/// On x86-64 every load acquires and every store releases.
void order_as_x86_does(Reordering& reordering) {
  const Operation operation = reordering.site.operation;
  if (operation == Operation::kCas && reordering.failure == Order::kRelaxed) reordering.failure = Order::kAcquire;
  if (operation == Operation::kFence || reordering.order == Order::kSeqCst) return;
  reordering.order = operation == Operation::kLoad    ? Order::kAcquire
                     : operation == Operation::kStore ? Order::kRelease
                                                      : Order::kAcqRel;
}

}  // namespace

OnX86 ask_x86(const Trace& trace, ReorderedProgram& program, const Reorder& reorder, TimeLimit limit) {
  // Every model finds the data races of C++, so asking what the processor does with one takes its own orders.
  const bool race = trace.kind == FaultKind::kDataRace;
  if (trace.possible_on_x86 && !race) return OnX86::kShown;
  const auto on_x86 = [&](Reordering& reordering) {
    reorder(reordering);
    if (race) order_as_x86_does(reordering);
  };
  const Verdict verdict = program.search(on_x86, Model::kX86, limit).verdict;
  if (verdict == Verdict::kInconclusive) return OnX86::kUnknown;
  return verdict == Verdict::kVerified ? OnX86::kHidden : OnX86::kFaulty;
}

}  // namespace fencepost::checker
