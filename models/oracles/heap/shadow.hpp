// One mutator's objects as a plain graph, with the exact result that each marking must have.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <vector>

#include "models/oracles/reference_heap/object.hpp"

namespace reference_heap {

// Not std::logic_error, which the heap throws when it is misused.
struct Disagreement : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Disagreement(otherwise);
}

// A marking keeps what was reachable when it began, what is allocated meanwhile, and what a mutator revives
// meanwhile. The shadow marks each of those at once, so it needs no barriers and has no floating garbage to allow for.
class Shadow {
 public:
  using Id = Word;  // Zero is null.
  static constexpr std::size_t kRoots = 10;

  struct Node {
    Shape shape;
    std::vector<Id> fields;
    Word value = 0;
    bool marked = true;
  };

  Id add(Shape shape) {
    nodes.emplace(++last_id_, Node{shape, std::vector<Id>(shape.fields)});
    return last_id_;
  }

  // Outside a marking every node counts as marked, so this does nothing.
  Id revive(Id id) {
    trace(id, /*through_referents=*/false);
    return id;
  }

  void start_marking() {
    for (auto& [id, node] : nodes) node.marked = false;
    for (const Id root : roots) revive(root);
  }

  // Returns the words that are live.
  std::size_t finish_marking(bool clear_soft) {
    for (bool again = !clear_soft; again;) {
      const std::vector<Node*> softs = with_dead_referent(Kind::kSoft);
      for (Node* soft : softs) revive(soft->fields[0]);
      again = !softs.empty();
    }
    clear(Kind::kSoft);
    clear(Kind::kWeak);
    for (Node* final : with_dead_referent(Kind::kFinal)) {
      ++notified[static_cast<std::size_t>(Kind::kFinal)];
      final->shape.kind = Kind::kFinalized;
      trace(final->fields[0], /*through_referents=*/true);
    }
    clear(Kind::kPhantom);

    std::erase_if(nodes, [](const auto& entry) { return !entry.second.marked; });
    std::size_t words = 0;
    for (const auto& [id, node] : nodes) words += node.shape.words();
    return words;
  }

  std::map<Id, Node> nodes;
  std::array<Id, kRoots> roots{};
  std::array<std::size_t, 4> notified{};  // By Kind.

 private:
  void trace(Id from, bool through_referents) {
    for (std::vector<Id> stack{from}; !stack.empty();) {
      const Id id = stack.back();
      stack.pop_back();
      if (id == 0 || nodes.at(id).marked) continue;
      Node& node = nodes.at(id);
      node.marked = true;
      if (through_referents || node.shape.kind > Kind::kPhantom) {
        stack.insert(stack.end(), node.fields.begin(), node.fields.end());
      }
    }
  }

  std::vector<Node*> with_dead_referent(Kind kind) {
    std::vector<Node*> found;
    for (auto& [id, node] : nodes) {
      if (node.marked && node.shape.kind == kind && node.fields[0] != 0 && !nodes.at(node.fields[0]).marked) {
        found.push_back(&node);
      }
    }
    return found;
  }

  void clear(Kind kind) {
    for (Node* reference : with_dead_referent(kind)) {
      ++notified[static_cast<std::size_t>(kind)];
      reference->fields[0] = 0;
    }
  }

  Id last_id_ = 0;
};

}  // namespace reference_heap
