// Gives the engine a LocationId for each atomic object, and keeps the object's real memory up to epoch for plain reads.
//
// Plain accesses are no events. In a program without races, a plain write comes between all earlier atomic accesses
// and all later ones, so it simply begins a new location with a new initial value.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "models/checker/engine/graph.hpp"
#include "models/checker/runtime/loops/assumptions.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {

class Locations {
 public:
  struct Generation {
    Value initial;
    Value stored;  ///< What memory holds, unless a plain write has changed it.
    Mark initial_mark;
    Mark stored_mark;
    EventId stored_by;
    LocationId location;
    std::uint32_t generations;  ///< How many locations the object has been in this execution. The rest is valid if any.
    bool has_initial_mark;
    bool has_marked_write;
  };
  struct Object : Generation {
    Address address;
    unsigned size;  ///< Zero for one that has no memory, such as the order of output.
    bool mixed;
    std::vector<LocationId> locations;
  };

  /// Forgets all ids. The graph must be empty.
  void use(const SearchAssumptions& assumptions);

  void transfer(auto& archive) {
    std::size_t count = alive_.size();
    archive.values(count);
    forget_after(count);
    for (Object* object : alive_) archive.base(static_cast<Generation&>(*object));
  }

  /// Fills in where an action takes place. With `as_it_is`, memory is not consulted, since it has been wound back.
  Object& locate(Address address, unsigned size, Action& action, bool as_it_is) {
    const Address key = address * 32 + size;
    Cached& cached = cache_[key * 0x9e3779b97f4a7c15U >> 56U];
    if (cached.key != key) cached = {key, &find(address, size)};
    Object& object = *cached.object;
    action.size = static_cast<std::uint8_t>(size == 0 ? sizeof(std::uint64_t) : size);
    action.offset = static_cast<std::uint8_t>(address - object.address);
    action.mixed = object.mixed;
    const bool known = object.generations != 0;
    if (!as_it_is && (!known || (size != 0 && read_memory(address, size) != action.part_of(object.stored)))) {
      begin_generation(object);
    }
    action.location = known || !as_it_is ? object.location : ~LocationId{0};
    action.initial = object.initial;
    return object;
  }

  /// For when a plain write has changed the object.
  void begin_generation(Object& object);

  /// Memory follows modification order, which is not the order in which writes are performed.
  static void store(Object& object, const Graph& graph, EventId write) {
    const Event& event = graph[write];
    if (graph.mo_index(object.stored_by) > event.mo_index || object.size == 0) return;
    object.stored_by = write;
    object.stored = event.value;
    write_memory(object.address + event.action.offset, event.action.size, event.action.part_of(event.value));
  }

  [[nodiscard]] Address address(const Action& action) const { return addresses_[action.location] + action.offset; }
  [[nodiscard]] Address address(LocationId location) const { return addresses_[location]; }

 private:
  struct Cached {
    Address key = 0;
    Object* object = nullptr;
  };

  Object& find(Address address, unsigned size);
  void forget_after(std::size_t count) {
    for (; alive_.size() > count; alive_.pop_back()) alive_.back()->generations = 0;
  }

  std::array<Cached, 256> cache_;
  std::unordered_map<Address, Object> objects_;
  std::vector<Address> addresses_;
  std::vector<MixedSizeWord> mixed_size_words_;
  std::vector<Object*> alive_;
};

}  // namespace fencepost::checker
