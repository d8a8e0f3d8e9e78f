// What the id table's instruments share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include "models/oracles/method_ids/sizes.hpp"

namespace fencepost::method_ids_test {

// Distinct methods, and the pointers to them that add_all() takes.
struct Methods {
  explicit Methods(std::size_t count) : objects(count) {
    pointers.reserve(count);
    for (Method& method : objects) {
      pointers.push_back(&method);
    }
  }
  Method* operator[](std::size_t index) const { return pointers[index]; }

  std::vector<Method> objects;
  std::vector<Method*> pointers;
};

inline std::uint64_t bits_of(MethodId id) { return static_cast<std::uint64_t>(id); }

// How many ids resolve, of every slot in the table and one more, in each of the first `generations` generations.
template <MethodIdSizes kSizes>
std::size_t sweep(const MethodIdTable<Method, kSizes>& table, std::uint64_t generations) {
  std::size_t found = 0;
  for (std::uint64_t index = 0; index <= std::uint64_t{kSizes.segment} * kSizes.segments; ++index) {
    for (std::uint64_t generation = 0; generation < generations; ++generation) {
      found += table.contains(method_ids_detail::make_id(index, generation)) ? 1U : 0U;
    }
  }
  return found;
}

}  // namespace fencepost::method_ids_test
