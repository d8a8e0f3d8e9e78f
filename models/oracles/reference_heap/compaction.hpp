// Sliding compaction, which needs no free space.
#pragma once

#include <atomic>
#include <cstring>

#include "models/oracles/reference_heap/space.hpp"

namespace reference_heap {

// In a pause, after a marking that left no reference to an old copy. `for_each_root` visits each Slot outside the heap.
inline void compact(Space& space, auto for_each_root) {
  const auto for_each_live = [&](auto visit) {
    for (const Region& region : space.regions()) space.for_each_marked(region, visit);
  };

  Word* const bottom = space.bottom(space.regions().front());
  Word* top = bottom;
  for_each_live([&](Object* object) {
    const std::size_t room = space.region_words() - static_cast<std::size_t>(top - bottom) % space.region_words();
    if (room < object->shape.words()) top += room;
    object->forwardee.store(reinterpret_cast<Object*>(top), std::memory_order_relaxed);
    top += object->shape.words();
  });

  const auto adjust = [](Slot& slot) {
    if (Object* const target = slot.load(std::memory_order_relaxed)) {
      slot.store(target->forwardee.load(std::memory_order_relaxed), std::memory_order_relaxed);
    }
  };
  for_each_root(adjust);
  for_each_live([&](Object* object) {
    for (Slot& field : object->fields()) adjust(field);
  });

  for_each_live([](Object* object) {
    void* const place = object->forwardee.exchange(nullptr, std::memory_order_relaxed);
    std::memmove(place, object, object->shape.words() * sizeof(Word));
  });
  space.compacted_to(top);
}

}  // namespace reference_heap
