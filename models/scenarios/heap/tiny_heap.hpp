// The shipped barriers on a heap of two regions, with no collector: `main` plays the pauses.
#pragma once

#include <array>
#include <atomic>
#include <cassert>
#include <cstddef>

#include "models/oracles/reference_heap/marker.hpp"
#include "models/scenarios/bounds.hpp"

namespace reference_heap {

inline Word read(Object* object) { return object->payload()[0].load(std::memory_order_relaxed); }
inline void write(Object* object, Word value) { object->payload()[0].store(value, std::memory_order_relaxed); }

struct TinyHeap {
  // An object with one field and one word of payload.
  Object* make(Barriers::Thread& thread, Word value, Kind kind = Kind::kPlain) {
    Object* const object = barriers.allocate(thread, {.fields = 1, .payload = 1, .kind = kind});
    write(object, value);
    return object;
  }

  // As at final mark: `root` is left pointing to a new object, which is alone in the collection set.
  Object* make_condemned(Word value) {
    Object* const object = make(collector, value);
    root.store(object, std::memory_order_relaxed);
    collector.lab = {};
    space.add_to_collection_set({&space.region_of(object)});
    return object;
  }

  Object* load_root(std::size_t mutator) { return barriers.load(mutators.at(mutator), root); }

  void mark_what_is_queued() {
    barriers.queue().retired.take_all().for_each([&](Object* object) { marker.push(object); });
    marker.trace(Marker::Discovery::kOn);
  }

  void final_mark() {
    for (Barriers::Thread& mutator : mutators) mutator.queue.flush();
    mark_what_is_queued();
  }

  std::size_t marks_in_to_space() {
    std::size_t marks = 0;
    for (const Region& region : space.regions()) {
      if (!region.in_collection_set) space.for_each_marked(region, [&](Object*) { ++marks; });
    }
    return marks;
  }

  Barriers::Thread thread() { return Barriers::Thread(barriers); }

  bool full = false;  // Then no thread gets a new buffer.
  Space space{{.regions = 2, .region_words = 64, .lab_words = 12, .refuse = [this](Purpose) { return full; }}};
  Barriers barriers{space};
  Barriers::Thread collector{barriers};
  std::array<Barriers::Thread, 7> mutators{thread(), thread(), thread(), thread(), thread(), thread(), thread()};
  Marker marker{space, barriers};
  Slot root{nullptr};
};

}  // namespace reference_heap
