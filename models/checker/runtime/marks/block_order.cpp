#include "models/checker/runtime/marks/block_order.hpp"

#include "models/checker/runtime/execution/heap.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

constexpr int kMostChoices = 10;  // One for each pair of five blocks.

Marked rank_of(const Block& block) {
  constexpr std::uint64_t kHighest = 1U << 20U;
  const Identity identity = runtime.state.threads[layout::owner(block.address)].arena.identity_of(block);
  return chosen({Unknown::Kind::kRank, identity.thread, identity.block}, kHighest, 0);
}

}  // namespace

bool is_order_reversed(Address one, Address other) {
  if ((one ^ other) > kPointerBits) return false;  // Their tags decide.
  const auto [low, high] = std::minmax({one & kPointerBits, other & kPointerBits});
  const Block* const lower = find_block(low);
  const Block* const higher = lower != nullptr && high - lower->address >= lower->room ? find_block(high) : nullptr;
  if (higher == nullptr) return false;
  SearchAssumptions& assumptions = *runtime.options.assumptions;
  if (assumptions.blocks_keep_one_order && runtime.options.environment.role == Environment::Role::kExplored) {
    runtime.halts.note_incomplete(Incompleteness::Cause::kLimit,
                                  "a thread sorts more than five blocks by their addresses");
    return false;
  }
  Thread& thread = running_thread();
  const int events = thread.performed();
  const int stalling = thread.stalling;
  const bool is_reversed = decide(runtime.terms.apply(MarkOp::kSLess, rank_of(*higher), rank_of(*lower)));
  thread.stalling = stalling;  // The choices are finite, so this is no sign of an endless loop.
  if (thread.performed() != events && ++thread.order_choices > kMostChoices && !runtime.options.what_if) {
    assumptions.start_again = assumptions.blocks_keep_one_order = true;
    runtime.halts.stop();
  }
  if (is_reversed && runtime.options.observer != nullptr)
    runtime.options.observer->noted(Operation::kFindLower, high, 0);
  return is_reversed;
}

}  // namespace fencepost::checker
