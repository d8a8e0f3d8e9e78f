// The memory models as their definitions state them, sharing nothing with the checker: RC11 (Lahav et al., PLDI 2017)
// with C++20's release sequences, total store order, and sequential consistency. An update is one event.
#pragma once

#include <vector>

#include "models/oracles/checker/relation.hpp"
#include "models/oracles/checker/script.hpp"

namespace fencepost::testing::checker {

struct Occurrence {
  std::size_t thread;
  const Instruction* instruction;
  Order order;
  bool writes = false;
  int value = 0;             ///< What it wrote.
  int source = -1;           ///< The event that it read, or -1 for the initial value.
  std::size_t mo_index = 0;  ///< A write's place in modification order, from 1.

  [[nodiscard]] bool reads() const { return instruction->reads(); }
  [[nodiscard]] bool is(Code code) const { return instruction->code == code; }
};

/// Each thread's events are in program order, and a read comes after its source, so po | rf has no cycle.
using Execution = std::vector<Occurrence>;

inline std::size_t rank_read(const Execution& events, const Occurrence& read) {
  return read.source < 0 ? 0 : events[static_cast<std::size_t>(read.source)].mo_index;
}

class Axioms {
 public:
  explicit Axioms(const Execution& events) : e_(events) {}

  [[nodiscard]] bool hold(Model model) const {
    const bool coherent = (hb_ * eco_.maybe()).is_irreflexive() && eco_.is_irreflexive();
    if (!coherent || !(rb_ * mo_).is_irreflexive()) return false;
    if (model == Model::kSc) return (po_ | rf_ | mo_ | rb_).is_acyclic();
    return model == Model::kX86 ? stores_have_a_total_order() : seq_cst_is_ordered();
  }

  [[nodiscard]] bool happens_before(std::size_t a, std::size_t b) const { return hb_.has(a, b); }

  /// Whether the accesses to kX would still be coherent if `a` happened before `b`.
  [[nodiscard]] bool could_happen_before(std::size_t a, std::size_t b) const {
    const Relation edge = pairs([&](std::size_t from, std::size_t to) { return from == a && to == b; });
    const Relation on_x = those([](const Occurrence& e) { return e.instruction->place == kX; });
    return (on_x * hb_.maybe() * edge * hb_.maybe() * eco_).is_irreflexive();
  }

  [[nodiscard]] bool has_race() const {
    const Relation races = pairs([&](std::size_t a, std::size_t b) {
      return a < b && same_place_.has(a, b) && (e_[a].writes || e_[b].writes) &&
             (e_[a].instruction->plain || e_[b].instruction->plain) && !hb_.has(a, b) && !hb_.has(b, a);
    });
    return !races.is_empty();
  }

 private:
  template <class Predicate>
  [[nodiscard]] Relation pairs(Predicate related) const {
    return {e_.size(), related};
  }
  /// The identity on some events.
  template <class Predicate>
  [[nodiscard]] Relation those(Predicate chosen) const {
    return Relation::identity(e_.size(), [&](std::size_t a) { return chosen(e_[a]); });
  }

  [[nodiscard]] Relation synchronizes_with() const {
    const Relation atomic = those([](const Occurrence& e) { return !e.instruction->plain; });
    const Relation releasing = those([](const Occurrence& e) {
      return e.order == Order::kRelease || e.order == Order::kAcqRel || e.order == Order::kSeqCst;
    });
    const Relation acquiring = those([](const Occurrence& e) {
      return e.order == Order::kAcquire || e.order == Order::kAcqRel || e.order == Order::kSeqCst;
    });
    // Only an update both reads and writes, so a chain of rf is a release sequence and a read from it.
    return releasing * (fences_ * po_).maybe() * atomic * rf_.plus() * atomic * (po_ * fences_).maybe() * acquiring;
  }

  [[nodiscard]] bool seq_cst_is_ordered() const {
    const Relation sc = those([](const Occurrence& e) { return e.order == Order::kSeqCst; });
    const Relation sc_fences = sc & fences_;
    const Relation elsewhere = po_ - same_place_;
    const Relation scb = po_ | elsewhere * hb_ * elsewhere | (hb_ & same_place_) | mo_ | rb_;
    const Relation base = (sc | sc_fences * hb_) * scb * (sc | hb_ * sc_fences);
    return (base | sc_fences * (hb_ | hb_ * eco_ * hb_) * sc_fences).is_acyclic();
  }

  // A load may pass its thread's earlier stores, unless a locked instruction or a full fence lies between.
  [[nodiscard]] bool stores_have_a_total_order() const {
    const Relation instructions = those([](const Occurrence& e) {
      return e.instruction->accesses() || (e.is(Code::kFence) && e.order == Order::kSeqCst);
    });
    const Relation buffered =
        those([](const Occurrence& e) { return e.is(Code::kStore) && e.order != Order::kSeqCst; });
    const Relation loads = those([](const Occurrence& e) { return e.is(Code::kLoad); });
    return ((instructions * po_ * instructions - buffered * po_ * loads) | (rf_ - po_) | mo_ | rb_).is_acyclic();
  }

  const Execution& e_;
  Relation fences_ = those([](const Occurrence& e) { return e.is(Code::kFence); });
  Relation po_ = pairs([&](std::size_t a, std::size_t b) { return a < b && e_[a].thread == e_[b].thread; });
  Relation same_place_ = pairs([&](std::size_t a, std::size_t b) {
    const Instruction& first = *e_[a].instruction;
    const Instruction& second = *e_[b].instruction;
    return first.accesses() && second.accesses() && first.place == second.place;
  });
  Relation rf_ = pairs([&](std::size_t a, std::size_t b) { return e_[b].source == static_cast<int>(a); });
  Relation mo_ = same_place_ & pairs([&](std::size_t a, std::size_t b) {
                   return e_[a].writes && e_[b].writes && e_[a].mo_index < e_[b].mo_index;
                 });
  Relation rb_ = same_place_ & pairs([&](std::size_t a, std::size_t b) {
                   return a != b && e_[a].reads() && e_[b].writes && rank_read(e_, e_[a]) < e_[b].mo_index;
                 });
  Relation eco_ = (rf_ | mo_ | rb_).plus();
  Relation hb_ = (po_ | synchronizes_with()).plus();
};

}  // namespace fencepost::testing::checker
