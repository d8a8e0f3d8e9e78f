#include "models/checker/engine/explorer.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace fencepost::checker {

void Explorer::open(Branch::Type type, ThreadId thread, const Action& action, const Decision& decision) {
  branches_.push_back({action, decision, graph_.size(), kNoEvent, type, thread, 0});
}

void Explorer::open_revisits(EventId position, ThreadId thread, const Action& write, EventId source) {
  found_.clear();
  find_revisits(graph_, position, thread, write, source, found_);
  for (const Revisit& revisit : found_) {
    branches_.push_back({write, {revisit.source}, position, revisit.read, Branch::kRevisit, thread, 0});
  }
}

// Opens a branch for each way of adding the action, and enters one. Old writes are tried first: a read that they
// leave spinning is taken back and given the next, so no execution is spent on it.
bool Explorer::open_steps(ThreadId thread, const Action& action) {
  if (!action.accesses() && action.kind != Kind::kWake) return stepper_.add(thread, action, {});
  const auto bottom = static_cast<std::ptrdiff_t>(branches_.size());
  std::ptrdiff_t revisits = 0;
  const bool parks = stepper_.for_each_decision(
      thread, action, [&](const Decision& decision) { open(Branch::kAdd, thread, action, decision); },
      [&](EventId source) {
        const auto steps_end = static_cast<std::ptrdiff_t>(branches_.size());
        open_revisits(graph_.size(), thread, action, source);
        std::rotate(branches_.begin() + bottom + revisits, branches_.begin() + steps_end, branches_.end());
        revisits += static_cast<std::ptrdiff_t>(found_.size());
      });
  if (parks) {
    open(Branch::kPark, thread, action, {});
    std::rotate(branches_.begin() + bottom + revisits, branches_.end() - 1, branches_.end());
  }
  // A store's revisits do not depend on its own place, so they are opened once for all its places.
  if (action.kind == Kind::kStore) {
    const auto steps_end = static_cast<std::ptrdiff_t>(branches_.size());
    open_revisits(graph_.size(), thread, action, kNoEvent);
    std::rotate(branches_.begin() + bottom, branches_.begin() + steps_end, branches_.end());
  }
  return enter_sibling();
}

// Enters another way of adding the next event, which needs no replay.
bool Explorer::enter_sibling() {
  while (!branches_.empty()) {
    const Branch& branch = branches_.back();
    if (branch.position != graph_.size() || branch.type == Branch::kRevisit || branch.type == Branch::kRestore) break;
    const bool entered = enter(branch);
    share_ += branch.share;
    branches_.pop_back();
    shared_out_ = std::min(shared_out_, branches_.size());
    if (entered) return true;
  }
  return false;
}

bool Explorer::enter(const Branch& branch) {
  if (branch.type == Branch::kAdd) return stepper_.add(branch.thread, branch.action, branch.decision);
  stepper_.park(branch.thread, branch.action);
  return true;
}

bool Explorer::enter_revisit(const Branch& branch) {
  const ThreadId reader = graph_[branch.read].thread;
  const Action read = graph_[branch.read].action;
  branches_.push_back({{}, {}, branch.read, kNoEvent, Branch::kRestore, 0, 0});
  shared_out_ = branches_.size();
  note_change(branch.read);
  const EventId source = cuts_.cut(graph_, branch.thread, branch.action, {branch.read, branch.decision.source});
  graph_.push(branch.thread, branch.action, {source});

  const Decision decision{.source = graph_.size() - 1, .revisited = true};
  const Effect::Type effect = effect_of(read, graph_.back().value).type;
  if (effect == Effect::kBlocks) {
    if (decision.source != newest_source(graph_, read)) return false;
    graph_.park(reader, read, decision);
    return true;
  }
  open(Branch::kAdd, reader, read, decision);
  if (read.weak && effect == Effect::kWrites) open(Branch::kAdd, reader, read, {decision.source, kSpurious, true});
  return enter_sibling();
}

bool Explorer::next_branch() {
  if (!std::exchange(begun_, true)) return true;
  share_out();
  progress_ += std::exchange(share_, 0);
  while (!branches_.empty()) {
    const Branch branch = branches_.back();
    branches_.pop_back();
    shared_out_ = std::min(shared_out_, branches_.size());
    note_change(branch.position);
    if (branch.type == Branch::kRestore) {
      cuts_.restore(graph_, branch.position, branches_.empty() ? 0 : branches_.back().position);
      continue;
    }
    graph_.truncate(branch.position);
    share_ = branch.share;
    if (branch.type == Branch::kRevisit ? enter_revisit(branch) : enter(branch)) return true;
    progress_ += std::exchange(share_, 0);
  }
  return false;
}

// Performs the event just added, or if that is taken back, the next way of adding it.
Run Explorer::finish_step() {
  if (const Kind kind = graph_.back().kind(); kind == Kind::kSpawn || kind == Kind::kJoin) {
    return stepper_.program.perform_and_extend(graph_) ? Run::kEnded : Run::kHalted;
  }
  while (!graph_.back().parked) {
    const Performed performed = stepper_.perform();
    if (performed == Performed::kHalted) return Run::kHalted;
    if (performed == Performed::kKept) {
      const Event& event = graph_.back();
      if (event.writes && event.reads())
        open_revisits(graph_.size() - 1, event.thread, event.action, event.decision.source);
      break;
    }
    if (performed == Performed::kRetracted && !enter_sibling()) return Run::kAbandoned;
  }
  return Run::kEnded;
}

// A thread that woke, saw nothing new and was cut at its next wait is as good as asleep. So the branch in which it
// stays asleep the first time holds nothing more.
void Explorer::drop_needless_sleep(ThreadId thread, const Round& round) {
  EventId id = graph_.size() - 1;
  for (int i = 0; i < round.length && graph_[id].thread == thread && !graph_[id].parked; ++i, --id) {
    const Event& event = graph_[id];
    if (event.reads()) {
      const EventId source = event.decision.source;
      const Event& before = graph_[event.own_previous_on_location != kNoEvent ? event.own_previous_on_location : id];
      const bool repeats = &before != &event && graph_.mo_index(source) == graph_.mo_index_reached(before);
      if (!repeats) return;
    }
    if (event.kind() != Kind::kWake) continue;
    if (event.action.timed) return;
    for (std::size_t at = branches_.size(); at-- > 0;) {
      if (branches_[at].position < id || branches_[at].type == Branch::kRestore) return;
      if (branches_[at].position != id) continue;
      share_ += branches_[at].share;
      branches_.erase(branches_.begin() + static_cast<std::ptrdiff_t>(at));
      shared_out_ -= static_cast<std::size_t>(at < shared_out_);
    }
    return;
  }
}

Run Explorer::run() {
  const EventId unchanged = std::exchange(unchanged_since_run_, std::numeric_limits<EventId>::max());
  if (!stepper_.program.resume(graph_, std::max(graph_.size() - 1, 0), unchanged)) return Run::kHalted;
  ThreadId thread = 0;
  if (graph_.size() > 0) {
    if (const Run run = finish_step(); run != Run::kEnded) return run;
    thread = graph_.back().thread;
  }
  // The running thread goes on for as long as it can, then the next one does.
  for (ThreadSet stuck = 0;;) {
    const ThreadSet candidates = graph_.spawned() & ~graph_.finished() & ~stuck;
    if (candidates == 0) return Run::kEnded;
    thread = static_cast<ThreadId>((thread + std::countr_zero(std::rotr(candidates, thread))) % kMaxThreads);
    const Pending& next = stepper_.program.next(thread);
    if (next.action.kind == Kind::kHalt) return Run::kHalted;
    if (next.round.type == Round::kIdle) drop_needless_sleep(thread, next.round);
    if (next.round.type != Round::kNone || !stepper_.can_step(thread, next.action)) {
      stuck |= only(thread);
      continue;
    }
    stuck = 0;
    if (!open_steps(thread, next.action)) return Run::kAbandoned;
    if (const Run run = finish_step(); run != Run::kEnded) return run;
  }
}

void Explorer::note_change(EventId position) {
  unchanged_ = std::min(unchanged_, position);
  unchanged_since_run_ = std::min(unchanged_since_run_, position);
}

EventId Explorer::take_unchanged() { return std::exchange(unchanged_, graph_.size()); }

bool Explorer::can_split() const {
  return std::ranges::count_if(branches_, [](const Branch& branch) { return branch.type != Branch::kRestore; }) >= 2;
}

void Explorer::keep_half(bool odd) {
  share_out();
  if (odd) progress_ = share_ = 0;
  bool drop = !odd;
  std::erase_if(branches_, [&](const Branch& branch) {
    if (branch.type == Branch::kRestore) return false;
    drop = !drop;
    return drop;
  });
  shared_out_ = branches_.size();
}

// Gives each branch that the last run opened a part of that run's share. The earlier a branch, the more lies behind it.
void Explorer::share_out() {
  constexpr double kPart = 0.3;
  for (; shared_out_ < branches_.size(); ++shared_out_) {
    branches_[shared_out_].share = static_cast<float>(share_ * kPart);
    share_ -= share_ * kPart;
  }
}

double Explorer::take_progress() { return std::exchange(progress_, 0); }

}  // namespace fencepost::checker
