// One worker's part of marking.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/oracles/reference_heap/barriers.hpp"

namespace reference_heap {

// It updates each field that it follows, so marking also does the work of an update-refs phase that was left out.
class Marker {
 public:
  Marker(Space& space, Barriers& barriers) : thread(barriers), space_(space), barriers_(barriers) {}

  // Whether a reference whose referent is not yet marked goes on a discovered list, or is followed like any field.
  enum class Discovery { kOn, kOff };

  // Takes an object that may be null, marked already, or an old copy.
  void push(Object* object) {
    if (object != nullptr) stack_.push_back(barriers_.resolve(object));
  }

  // Marks from what was pushed. What is left after `budget` objects goes on the shared queue, for any worker to take.
  void trace(Discovery discovery, std::size_t budget = SIZE_MAX) {
    for (; budget > 0 && !stack_.empty(); --budget) {
      Object* const object = stack_.back();
      stack_.pop_back();
      if (space_.mark_live(object)) scan(*object, discovery);
    }
    for (Object* object : stack_) thread.queue.push(object);
    stack_.clear();
  }

  std::vector<Object*>& found(Kind kind) { return discovered[static_cast<std::size_t>(kind)]; }

  Barriers::Thread thread;
  std::array<std::vector<Object*>, 4> discovered;  // By Kind.

 private:
  void scan(Object& object, Discovery discovery) {
    const auto kind = static_cast<std::size_t>(object.shape.kind);
    const bool discoverable = discovery == Discovery::kOn && kind < discovered.size();
    for (Slot& field : object.fields()) {
      Object* const target = barriers_.update(field);
      if (target == nullptr || space_.is_marked(target)) continue;
      if (discoverable && &field == &object.referent()) {
        discovered[kind].push_back(&object);
      } else {
        stack_.push_back(target);
      }
    }
  }

  Space& space_;
  Barriers& barriers_;
  std::vector<Object*> stack_;
};

}  // namespace reference_heap
