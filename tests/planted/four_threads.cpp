// Each letter of the argument is a thread that makes one move on a shared loader: `a` adds an id, and `d` destroys an
// old one. Property: an old id never names a new method.
#include <algorithm>
#include <array>
#include <cassert>
#include <string_view>
#include <thread>
#include <vector>

#include "models/oracles/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;

int main(int count, char** arguments) {
  constexpr MethodIdSizes kSizes{.first_block = 8, .largest_block = 8, .segment = 8, .segments = 2};
  const std::string_view moves = count > 1 ? arguments[1] : "";
  MethodIdTable<Method, kSizes> table;
  LoaderIds loader(table);
  Method old_method;
  Method new_method;
  std::array<MethodId, 3> old_ids{};
  for (MethodId& id : old_ids) id = loader.add(&old_method);
  {
    std::vector<std::jthread> threads;
    std::size_t destroyers = 0;
    for (const char move : moves) {
      if (move == 'a') threads.emplace_back([&] { loader.add(&new_method); });
      if (move == 'd') threads.emplace_back([&, id = old_ids.at(destroyers++)] { loader.destroy(id); });
    }
  }
  for (const MethodId id : old_ids) assert(table.resolve(id) != &new_method);
  assert(loader.count() ==
         old_ids.size() + moves.size() - 2 * static_cast<std::size_t>(std::ranges::count(moves, 'd')));
}
