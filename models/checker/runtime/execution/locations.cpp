#include "models/checker/runtime/execution/locations.hpp"

namespace fencepost::checker {

void Locations::use(const SearchAssumptions& assumptions) {
  cache_.fill({});
  alive_.clear();
  objects_.clear();
  addresses_.clear();
  mixed_size_words_.assign(assumptions.mixed_size_words.begin(), assumptions.mixed_size_words.end());
}

Locations::Object& Locations::find(Address address, unsigned size) {
  bool mixed = false;
  for (const MixedSizeWord& word : mixed_size_words_) {
    if (size == 0 || size > word.size || address - word.address >= word.size) continue;
    address = word.address;
    size = static_cast<unsigned>(word.size);
    mixed = true;
  }
  Object& object = objects_[address * 32 + size];
  object.address = address;
  object.size = size;
  object.mixed = mixed;
  return object;
}

void Locations::begin_generation(Object& object) {
  if (object.generations == 0) alive_.push_back(&object);
  if (object.generations == object.locations.size()) {
    object.locations.push_back(static_cast<LocationId>(addresses_.size()));
    addresses_.push_back(object.address);
  }
  object.location = object.locations[object.generations++];
  object.initial = object.stored = read_memory(object.address, object.size);
  object.stored_by = kNoEvent;
  object.initial_mark = object.stored_mark = kUnmarked;
  object.has_initial_mark = object.has_marked_write = false;
}

}  // namespace fencepost::checker
