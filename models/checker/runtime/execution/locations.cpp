#include "models/checker/runtime/execution/locations.hpp"

namespace fencepost::checker {

void Locations::use(const Lessons& lessons) {
  cache_.fill({});
  alive_.clear();
  objects_.clear();
  addresses_.clear();
  containers_.assign(lessons.containers.begin(), lessons.containers.end());
}

Locations::Object& Locations::find(Address address, unsigned size) {
  bool mixed = false;
  for (const Lessons::Container& container : containers_) {
    if (size == 0 || size > container.size || address - container.address >= container.size) continue;
    address = container.address;
    size = static_cast<unsigned>(container.size);
    mixed = true;
  }
  Object& object = objects_[address * 32 + size];
  object.address = address;
  object.size = size;
  object.mixed = mixed;
  return object;
}

void Locations::begin_life(Object& object) {
  if (object.lives == 0) alive_.push_back(&object);
  if (object.lives == object.locations.size()) {
    object.locations.push_back(static_cast<LocationId>(addresses_.size()));
    addresses_.push_back(object.address);
  }
  object.location = object.locations[object.lives++];
  object.initial = object.stored = read_memory(object.address, object.size);
  object.stored_by = kNoEvent;
}

}  // namespace fencepost::checker
