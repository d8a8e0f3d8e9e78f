// Finds a script's behaviours the slow and plain way. It tries every thread next, with every write to read and every
// place in modification order, keeps what the axioms allow, and remembers what it has seen. Loops are really run, up
// to a number of retries for each thread.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "models/oracles/checker/axioms.hpp"
#include "models/oracles/checker/behaviours.hpp"

namespace fencepost::testing::checker {

class Enumerator {
 public:
  Enumerator(const Script& script, int retries) : model_(script.model), retries_(retries) {
    for (const Routine& routine : script.threads) threads_.emplace_back(routine);
  }

  /// Nothing, if that takes more than `budget` partial executions.
  std::optional<Behaviours> run(std::size_t budget) {
    budget_ = budget;
    visit();
    return seen_.size() > budget_ ? std::nullopt : std::optional(found_);
  }

 private:
  void visit() {
    if (events_.size() == Relation::kMostEvents) budget_ = 0;
    if (seen_.size() > budget_ || !seen_.insert(identity()).second) return;
    const Axioms axioms(events_);
    if (!axioms.hold(model_)) return;
    if (axioms.has_race()) return void(found_.faults.insert("data-race"));
    if (std::ranges::all_of(threads_, &Cursor::finished))
      return void(++found_.outcomes[outcome_of(threads_, newest())]);
    note_if_stuck(axioms);
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
      if (!threads_[thread].finished() && threads_[thread].retries() <= retries_) try_each_step(thread);
    }
  }

  void try_each_step(std::size_t thread) {
    const Instruction& next = threads_[thread].next();
    Occurrence event{thread, &next, next.order};
    if (!next.reads()) return try_each_rank(event, 0, threads_[thread].written(0));
    for (event.source = -1; event.source < std::ssize(events_); ++event.source) {
      const Occurrence* source = event.source < 0 ? nullptr : &events_[static_cast<std::size_t>(event.source)];
      if (source != nullptr && (!source->writes || source->instruction->place != next.place)) continue;
      const int old = source != nullptr ? source->value : 0;
      const std::optional<int> written = threads_[thread].written(old);
      if (written || !next.blocks()) try_each_rank(event, old, written);
      if (written && next.weak) try_each_rank(event, old, std::nullopt);
    }
  }

  void try_each_rank(Occurrence event, int read, std::optional<int> written) {
    if (event.reads() && overlooks_own_write(event)) return;
    const Execution events = events_;
    const Cursor before = threads_[event.thread];
    threads_[event.thread].advance(read, written.has_value());
    event.writes = written.has_value();
    event.value = written.value_or(0);
    if (!written && event.instruction->may_fail()) event.order = event.instruction->failure;
    const auto is_rival = [&](const Occurrence& other) {
      return event.writes && other.writes && other.instruction->place == event.instruction->place;
    };
    const auto rivals = static_cast<std::size_t>(std::ranges::count_if(events, is_rival));
    for (event.mo_index = 1; event.mo_index <= rivals + 1; ++event.mo_index) {
      if (event.writes && event.reads() && !is_atomic(event)) continue;
      for (Occurrence& other : events_) other.mo_index += is_rival(other) && other.mo_index >= event.mo_index ? 1U : 0U;
      events_.push_back(event);
      visit();
      events_ = events;
    }
    threads_[event.thread] = before;
  }

  // The axioms would refuse these two, but most of the time would go on asking them.
  [[nodiscard]] bool is_atomic(const Occurrence& update) const {
    return update.mo_index == rank_read(events_, update) + 1;
  }
  [[nodiscard]] bool overlooks_own_write(const Occurrence& read) const {
    return std::ranges::any_of(events_, [&](const Occurrence& own) {
      return own.thread == read.thread && own.writes && own.instruction->place == read.instruction->place &&
             own.mo_index > rank_read(events_, read);
    });
  }

  // The same for any order in which the events were added.
  [[nodiscard]] std::string identity() const {
    std::string text;
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
      for (const Occurrence& event : events_) {
        if (event.thread != thread) continue;
        text += static_cast<char>(rank_read(events_, event));
        text += static_cast<char>(event.writes ? event.mo_index : 0);
      }
      text += '\x7f';
    }
    return text;
  }

  [[nodiscard]] Memory newest() const {
    Memory memory{};
    std::array<std::size_t, kPlaces> ranks{};
    for (const Occurrence& event : events_) {
      const Place place = event.instruction->place;
      if (!event.writes || event.mo_index < ranks[place]) continue;
      ranks[place] = event.mo_index;
      memory[place] = event.value;
    }
    return memory;
  }

  // Whether the thread, run alone on the newest values with nothing spurious, comes back to where it is.
  static bool spins(const Cursor& start, const Memory& newest) {
    if (!start.next().opens_round) return false;
    Cursor thread = start;
    Memory memory = newest;
    while (thread.retries() == start.retries()) {
      if (thread.finished()) return false;
      int& value = memory[thread.next().place];
      const std::optional<int> written = thread.written(value);
      if (!written && thread.next().blocks()) return false;
      thread.advance(value, written.has_value());
      value = written.value_or(value);
    }
    return thread.same_state(start) && memory == newest;
  }

  void note_if_stuck(const Axioms& axioms) {
    const Memory memory = newest();
    unsigned sleepers = 0;
    bool spinning = false;
    for (std::size_t i = 0; i < threads_.size(); ++i) {
      const Cursor& thread = threads_[i];
      if (thread.finished() || (thread.next().blocks() && !thread.written(memory[thread.next().place]))) continue;
      if (thread.next().code == Code::kWake) {
        sleepers |= 1U << i;
      } else if (spins(thread, memory)) {
        spinning = true;
      } else {
        return;
      }
    }
    std::vector<std::size_t> marks;
    for (std::size_t id = 0; id < events_.size(); ++id) {
      if (events_[id].instruction->place == kCondition) marks.push_back(id);
    }
    if (can_leave_waiting(axioms, marks, 0, sleepers)) found_.faults.insert(spinning ? "livelock" : "deadlock");
  }

  // A futex wake happens before each later operation on the futex. A wait takes effect at its comparison.
  [[nodiscard]] bool can_precede(const Axioms& axioms, std::size_t mark, std::size_t later) const {
    if (axioms.happens_before(later, mark)) return false;
    if (!events_[mark].instruction->futex) return true;
    std::size_t effect = later;
    while (events_[later].is(Code::kBeginWait) &&
           (effect == later || events_[effect].thread != events_[later].thread)) {
      --effect;
    }
    return axioms.could_happen_before(mark, effect);
  }

  // The operations on a condition variable take effect one at a time, in any order that respects happens-before.
  [[nodiscard]] bool can_leave_waiting(const Axioms& axioms, const std::vector<std::size_t>& marks, unsigned waiting,
                                       unsigned sleepers) const {
    if (marks.empty() || sleepers == 0) return waiting == sleepers;
    return std::ranges::any_of(marks, [&](std::size_t id) {
      std::vector<std::size_t> rest = marks;
      std::erase(rest, id);
      if (!std::ranges::all_of(rest, [&](std::size_t later) { return can_precede(axioms, id, later); })) return false;
      const auto then = [&](unsigned after) { return can_leave_waiting(axioms, rest, after, sleepers); };
      const Occurrence& mark = events_[id];
      if (mark.is(Code::kBeginWait)) return then(waiting | 1U << mark.thread);
      if (mark.is(Code::kWake)) return then(waiting & ~(1U << mark.thread));
      if (mark.is(Code::kNotifyAll) || waiting == 0) return then(0);
      for (unsigned woken = 1; woken <= waiting; woken <<= 1U) {
        if ((waiting & woken) != 0 && then(waiting & ~woken)) return true;
      }
      return false;
    });
  }

  Model model_;
  int retries_;
  std::size_t budget_ = 0;
  std::vector<Cursor> threads_;
  Execution events_;
  std::unordered_set<std::string> seen_;
  Behaviours found_;
};

/// The behaviours with so many retries or, if `claimed` has more than those, with as many as it takes, up to three.
inline std::optional<Behaviours> enumerate_to_match(const Script& script, const Behaviours& claimed, int retries,
                                                    std::size_t budget) {
  constexpr int kMostRetries = 3;
  for (;; ++retries, budget *= 4) {
    std::optional<Behaviours> allowed = Enumerator(script, retries).run(budget);
    if (!allowed || !script.has_loops || retries == kMostRetries || claimed.beyond(*allowed).empty()) return allowed;
  }
}

}  // namespace fencepost::testing::checker
