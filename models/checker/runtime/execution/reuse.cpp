#include "models/checker/runtime/execution/reuse.hpp"

#include <algorithm>
#include <ranges>

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/library/thread_context.hpp"

namespace fencepost::checker {
namespace {

// An odd address in the unmapped start of a region, which no other object without memory has.
const void* permit_of(Identity identity) {
  return pointer_to(layout::region(identity.thread) + 2 * Address{identity.block + 1U} + 1);
}

struct Target {
  Identity identity;
  Address offset;
};

std::optional<Target> target_of(Address value) {
  const Address address = value & kPointerBits;
  if (!layout::kAll.contains(address)) return std::nullopt;
  const ThreadId owner = layout::owner(address);
  if (address == layout::region(owner)) return Target{{runtime.options.assumptions->thread_numbered(owner)}, 0};
  const Block* block = find_block(address);
  if (block == nullptr) return std::nullopt;
  return Target{runtime.state.threads[owner].arena.identity_of(*block), address - block->address};
}

constexpr std::size_t kMostComparisons = 32;

auto find_comparison(std::vector<Comparison>& made, Identity lesser, Identity greater) {
  return std::ranges::find_if(made,
                              [&](const Comparison& each) { return each.one == lesser && each.other == greater; });
}

bool& is_exposed(Identity identity) {
  Thread& thread = runtime.state.threads[identity.thread];
  return identity.block == Identity::kThreadId ? thread.handle.id_is_exposed : thread.arena.block(identity).exposed;
}

// What a thread knew at a moment between two of its events.
const View& known_at(const Graph& graph, const Moment& moment) {
  const EventId last = moment.epoch == 0 ? kNoEvent : graph.events_of(moment.thread)[moment.epoch - 1U];
  return graph.context(moment.thread, last).porf;
}

bool leads_to(const Graph& graph, const Moment& first, const Moment& second) {
  return first.thread == second.thread ? first.serial <= second.serial
                                       : first.epoch < known_at(graph, second)[first.thread];
}

bool knows_of_permit(Identity identity) {
  const Graph& graph = runtime.scheduler.graph();
  for (EventId id = 0; id < runtime.scheduler.performed_events(); ++id) {
    const Event& event = graph[id];
    if (event.writes && event.in(*running_thread().accessor.happens_before) &&
        runtime.state.locations.address(event.action) == address_of(permit_of(identity))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool could_be_fooled(const Graph& graph, const Event& cas) {
  if (cas.previous == kNoEvent) return true;
  const Event& before = graph[cas.previous];
  return !before.reads() || before.writes || before.action.location != cas.action.location ||
         before.action.bytes() != cas.action.bytes() || graph.value_read(before) != cas.action.expected ||
         !is_no_stronger(before.order, cas.action.order);
}

bool Reuses::is_offered(Identity identity) const {
  return std::ranges::find(choices_, identity, &Reuse::given_up) != choices_.end();
}

void Reuses::give_up(Identity identity, bool at_finish) const {
  const auto is_due = [&](const Reuse& reuse) { return reuse.given_up == identity && reuse.at_finish == at_finish; };
  if (std::ranges::none_of(choices_, is_due)) return;
  note_side_effect();
  Action& action = context::propose(Kind::kUpdate, Operation::kHidden);
  action.op = Op::kOr;
  action.operand = 1;
  action.order = Order::kRelease;
  action.internal = true;
  context::perform_at(permit_of(identity), 0);
  note_side_effect();
}

// While the thread knows of no permit, to read the initial zero is to decline it, and that execution has none of the
// order that acquiring a later failure adds. Otherwise it declines by failing spuriously.
std::optional<Identity> Reuses::take_for(Identity taker) const {
  for (const Reuse& reuse : choices_) {
    if (reuse.taker != taker) continue;
    Action& action = context::propose(Kind::kUpdate, Operation::kHidden);
    action.op = Op::kTakePermit;
    action.order = action.failure = Order::kAcquire;
    action.internal = true;
    action.weak = knows_of_permit(reuse.given_up);
    const int stalling = running_thread().stalling;
    const bool taken = context::perform_at(permit_of(reuse.given_up), 0).succeeded;
    running_thread().stalling = stalling;  // The choices are finite, so declining one is no sign of an endless loop.
    note_side_effect();
    if (taken) return reuse.given_up;
  }
  return std::nullopt;
}

void Reuses::note_comparison(Address one, Address other, bool by_order) {
  if (one == other || (one ^ other) > kPointerBits || runtime.options.what_if) return;
  const std::optional<Target> first = target_of(one);
  const std::optional<Target> second = first ? target_of(other) : std::nullopt;
  if (!first || !second || first->identity == second->identity || first->offset != second->offset) return;
  const auto [lesser, greater] = std::minmax(first->identity, second->identity);
  Thread& thread = running_thread();
  if (const auto known = find_comparison(thread.comparisons, lesser, greater); known != thread.comparisons.end()) {
    known->epoch = thread.performed();
  } else if (thread.comparisons.size() < kMostComparisons) {
    thread.comparisons.push_back({lesser, greater, thread.performed()});
    observed_.insert({lesser, greater});
  } else if (compared_.emplace(lesser, greater).second) {
    observed_.insert({lesser, greater});
  }
  if (by_order && first->identity.block == Identity::kThreadId && second->identity.block == Identity::kThreadId)
    runtime.options.assumptions->note_ordered_ids(only(first->identity.thread) | only(second->identity.thread));
}

void Reuses::note_dropped_round(const Thread& thread, int length) {
  for (const auto& [one, other, epoch] : thread.comparisons) {
    if (epoch >= thread.performed() - length) compared_.emplace(one, other);
  }
}

void Reuses::note_exposure(Address value) {
  const std::optional<Target> target = runtime.options.what_if ? std::nullopt : target_of(value);
  if (target && !std::exchange(is_exposed(target->identity), true)) observed_.insert(target->identity);
}

bool Reuses::can_tell_apart(Identity one, Identity other) const {
  if (other < one) std::swap(one, other);
  bool can = compared_.contains({one, other}) || (is_exposed(one) && is_exposed(other));
  for_each_thread(runtime.scheduler.started(), [&](ThreadId id) {
    std::vector<Comparison>& made = runtime.state.threads[id].comparisons;
    can = can || find_comparison(made, one, other) != made.end();
  });
  return can;
}

void Reuses::find_blocks_for(Identity given_up, const Block& freed, const Graph& graph,
                             std::vector<Reuse>& found) const {
  for_each_thread(runtime.scheduler.started(), [&](ThreadId id) {
    const Arena& arena = runtime.state.threads[id].arena;
    for (const Block& block : arena.blocks() | std::views::reverse) {
      if (leads_to(graph, block.made, freed.ended)) {
        if (choices_.empty()) return;  // Without reuse, so do all that are older.
      } else if (freed.could_hold(block.size) && can_tell_apart(given_up, arena.identity_of(block))) {
        found.push_back({given_up, block.allocation});
      }
    }
  });
}

void Reuses::find_threads_for(ThreadId gone, const Graph& graph, std::vector<Reuse>& found) const {
  const Handle& handle = runtime.state.threads[gone].handle;
  EventId end = handle.detached ? graph.latest(gone) : kNoEvent;
  for (EventId id = 0; id < graph.size() && end == kNoEvent; ++id) {
    if (graph[id].kind() == Kind::kJoin && graph[id].action.other == gone) end = id;
  }
  if (end == kNoEvent) return;
  for_each_thread(graph.spawned() & ~only(0), [&](ThreadId id) {
    const Identity given_up{handle.id_of};
    if (!graph[graph.spawn_of(id)].in(graph[end].porf) &&
        can_tell_apart(given_up, {runtime.state.threads[id].handle.id_of}))
      found.push_back({given_up, {id}, handle.detached});
  });
}

bool Reuses::learn_from(const Graph& graph, SearchAssumptions& assumptions) const {
  std::vector<Reuse> found;
  for (const Identity identity : observed_) {
    if ((runtime.scheduler.started() & only(identity.thread)) == 0) continue;
    const std::vector<Block>& blocks = runtime.state.threads[identity.thread].arena.blocks();
    if (identity.block < blocks.size() && blocks[identity.block].freed) {
      find_blocks_for(identity, blocks[identity.block], graph, found);
    } else if (identity.block == Identity::kThreadId && identity.thread != 0) {
      if ((graph.finished() & only(identity.thread)) != 0) find_threads_for(identity.thread, graph, found);
    }
    if (found.size() > SearchAssumptions::kMaxReuses) return false;
  }
  return std::ranges::all_of(found, [&](const Reuse& reuse) {
    return std::ranges::count(choices_, reuse) != 0 || assumptions.ask_for_reuse(reuse);
  });
}

}  // namespace fencepost::checker
